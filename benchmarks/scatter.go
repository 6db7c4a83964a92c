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

	// A label moves down until it covers no other.
	var taken [][3]float64 // the left, right and baseline of each
	for _, p := range slices.SortedFunc(slices.Values(s.points), func(a, b point) int { return int(y(a.ns) - y(b.ns)) }) {
		from, base, colour := x(p.bits)+8, y(p.ns)+4, ourColour
		to := from + 6.5*float64(len(p.label))
		for slices.ContainsFunc(taken, func(t [3]float64) bool { return from < t[1] && t[0] < to && math.Abs(base-t[2]) < 12 }) {
			base++
		}
		if p.peer {
			colour = "#6f7780"
		}
		taken = append(taken, [3]float64{from, to, base})
		fmt.Fprintf(c, "<circle cx=\"%.0f\" cy=\"%.0f\" r=\"4\" fill=\"%s\"/>\n", x(p.bits), y(p.ns), colour)
		c.text(from, base, fmt.Sprintf(`fill="%s"`, colour), p.label)
	}
}
