package main

import (
	"fmt"
	"slices"

	"github.com/blocked/blocked/benchmarks/internal/harness"
)

// chart draws, as SVG, each filter's fastest probe: a panel for each size, a bar for each filter.
func chart(run *harness.Run) string {
	const labelWidth, panelWidth, barSpace, rowHeight, top = 235, 215, 165, 24, 76
	rows := []struct {
		label, filter string
		works         []string
	}{
		{"blocked", ours, []string{probeHashBatch}},
		{"Boost.Bloom, multiblock32 (C++)", boost32, []string{probeHashBatch, probeHash}},
		{"Boost.Bloom, multiblock64 (C++)", boost64, []string{probeHashBatch, probeHash}},
		{"arrow-go", arrowGo, []string{probeHashBatch, probeHash}},
		{"parquet-go", parquetGo, []string{probeHash}},
		{"blocked, with hashing", ours, []string{probeKeyBatch}},
		{"pebble, with hashing", pebbleGo, []string{probeKey}},
		{"bits-and-blooms, with hashing", bitsAndBlooms, []string{probeKey}},
	}
	var sizes []string
	for _, result := range run.Results {
		if result.Work == probeHashBatch && result.Name == ours {
			sizes = append(sizes, result.Size)
		}
	}

	c := newCanvas(labelWidth+len(sizes)*panelWidth, top+len(rows)*rowHeight+32,
		"Million probes a second on one core, at a 1% rate (longer is better)", "Each filter's fastest call; each panel has its own scale.")
	for panel, size := range sizes {
		speeds := make([]float64, len(rows))
		for i, row := range rows {
			for _, work := range row.works {
				if ns := run.Time(size, work, row.filter); ns > 0 {
					speeds[i] = max(speeds[i], 1000/ns)
				}
			}
		}
		x := float64(labelWidth + panel*panelWidth)
		c.text(x, top-14, `font-weight="bold"`, size)
		for i, row := range rows {
			y, length, colour := float64(top+i*rowHeight), barSpace*speeds[i]/slices.Max(speeds), "#a9b0b8"
			if row.filter == ours {
				colour = ourColour
			}
			if panel == 0 {
				c.text(x-10, y+13, `text-anchor="end"`, row.label)
			}
			if speeds[i] == 0 {
				c.text(x, y+13, `fill="#666"`, "cannot reach 1%")
				continue
			}
			fmt.Fprintf(c, "<rect x=\"%.0f\" y=\"%.0f\" width=\"%.1f\" height=\"17\" fill=\"%s\"/>\n", x, y, length, colour)
			c.text(x+length+5, y+13, "", fmt.Sprintf("%.0f", speeds[i]))
		}
	}
	return c.finish()
}
