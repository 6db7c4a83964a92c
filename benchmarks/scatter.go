package main

import (
	"fmt"
	"math"
	"slices"
)

type point struct {
	label    string
	bits, ns float64
	peer     bool
}

// scatter is one panel of a chart of space against time.
type scatter struct {
	title  string
	points []point
}

const scatterWidth, scatterHeight, scatterMargin = 400.0, 330.0, 56.0

// scatterChart draws the panels side by side, as SVG.
func scatterChart(panels []scatter, size string) string {
	c := newCanvas(len(panels)*(scatterWidth+scatterMargin+14), scatterHeight+140, "Space against probe time (lower and further left is better)",
		size+". Each filter's fastest call, with hashing; grey marks other libraries.")
	for i, panel := range panels {
		panel.draw(c, scatterMargin+float64(i)*(scatterWidth+scatterMargin+10), 64)
	}
	return c.finish()
}

// logScale maps the values, and a margin round them, to the range from 0 to 1. It also returns the round numbers in it.
func logScale(values []float64, below, above float64) (scale func(float64) float64, ticks []float64) {
	low, high := slices.Min(values)/below, slices.Max(values)*above
	for decade := 1.0; decade < high; decade *= 10 {
		for _, step := range []float64{1, 2, 3, 5, 7} {
			if tick := step * decade; tick >= low && tick <= high {
				ticks = append(ticks, tick)
			}
		}
	}
	return func(v float64) float64 { return math.Log(v/low) / math.Log(high/low) }, ticks
}

func (s scatter) draw(c *canvas, left, top float64) {
	if len(s.points) == 0 {
		return
	}
	var sizes, times []float64
	for _, p := range s.points {
		sizes, times = append(sizes, p.bits), append(times, p.ns)
	}
	across, sizeTicks := logScale(sizes, 1.15, 1.6)
	up, timeTicks := logScale(times, 1.3, 1.3)
	x, y := func(bits float64) float64 { return left + scatterWidth*across(bits) }, func(ns float64) float64 { return top + scatterHeight*(1-up(ns)) }
	const bottomAxis, grid = scatterHeight + 16, `<path d="M%.0f %.0f %s%.0f" stroke="#e4e7ea"/>` + "\n"
	for _, tick := range sizeTicks {
		fmt.Fprintf(c, grid, x(tick), top, "v", scatterHeight)
		c.text(x(tick), top+bottomAxis, `text-anchor="middle" fill="#666"`, fmt.Sprint(tick))
	}
	for _, tick := range timeTicks {
		fmt.Fprintf(c, grid, left, y(tick), "h", scatterWidth)
		c.text(left-6, y(tick)+4, `text-anchor="end" fill="#666"`, fmt.Sprint(tick, " ns"))
	}
	c.text(left, top-12, `font-weight="bold"`, s.title)
	c.text(left+scatterWidth/2, top+bottomAxis+18, `text-anchor="middle"`, "bits per key")

	var taken []box
	for _, p := range s.points {
		taken = append(taken, box{x(p.bits) - 5, x(p.bits) + 5, y(p.ns)})
	}
	for _, p := range s.points {
		dotX, dotY, colour := x(p.bits), y(p.ns), ourColour
		if p.peer {
			colour = "#6f7780"
		}
		label := placeLabel(dotX, dotY, 6.5*float64(len(p.label)), left, taken)
		taken = append(taken, label)
		fmt.Fprintf(c, "<circle cx=\"%.0f\" cy=\"%.0f\" r=\"4\" fill=\"%s\"/>\n", dotX, dotY, colour)
		if label.middle != dotY {
			nearest := min(max(dotX, label.left), label.right)
			fmt.Fprintf(c, "<path d=\"M%.0f %.0f L%.0f %.0f\" stroke=\"%s\"/>\n", dotX, dotY, nearest, label.middle, colour)
		}
		c.text(label.left+2, label.middle+4, fmt.Sprintf(`fill="%s"`, colour), p.label)
	}
}

// box is the room of one line of text, or of a dot.
type box struct{ left, right, middle float64 }

// placeLabel returns the free room that is nearest to a dot, to its right or its left.
func placeLabel(x, y, width, edge float64, taken []box) box {
	for shift := 0.0; ; shift++ {
		gap := 6 + shift/2
		for _, b := range []box{{x + gap, x + gap + width, y + shift}, {x + gap, x + gap + width, y - shift}, {x - gap - width, x - gap, y + shift}} {
			covers := func(t box) bool { return b.left < t.right && t.left < b.right && math.Abs(b.middle-t.middle) < 12 }
			if b.left >= edge && !slices.ContainsFunc(taken, covers) {
				return b
			}
		}
	}
}
