package main

import (
	"fmt"
	"html"
	"strings"

	"github.com/blocked/blocked/benchmarks/internal/harness"
)

const ourColour = "#1565c0"

// canvas is an SVG image that is being drawn.
type canvas struct{ strings.Builder }

func newCanvas(width, height int, title, footnote string) *canvas {
	c := new(canvas)
	fmt.Fprintf(c, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">`+"\n", width, height)
	c.WriteString(`<rect width="100%" height="100%" fill="white"/>` + "\n")
	c.text(12, 26, `font-size="15" font-weight="bold"`, title)
	c.text(12, float64(height-10), `font-size="11" fill="#666"`, footnote+" "+harness.Machine())
	return c
}

func (c *canvas) text(x, y float64, style, s string) {
	fmt.Fprintf(c, "<text x=\"%.0f\" y=\"%.0f\" %s>%s</text>\n", x, y, style, html.EscapeString(s))
}

func (c *canvas) finish() string { return c.String() + "</svg>\n" }
