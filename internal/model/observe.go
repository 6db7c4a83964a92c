package model

import "math"

// Observation is what a filter's own bits tell of it. Package blocked documents the fields, in Stats.
type Observation struct {
	Fill, Rate              float64
	Count                   uint64
	OverCapacity, Saturated bool
}

// Observe describes a filter in which that many bits or counters are set,
// and which lets the given share of random probes through a block.
func (s Shape) Observe(set uint64, pass float64, capacity uint64) Observation {
	cells := s.Blocks * lanes << s.laneLog()
	total := float64(cells)

	// In a lane with two of a key's bits, they may coincide.
	distinct := float64(s.K) - float64(max(0, s.K-lanes))/float64(int(1)<<s.laneLog())
	// A saturated filter is counted as if half a bit were still clear.
	fill := min(float64(set), total-0.5) / total
	count := math.Log1p(-fill) / math.Log1p(-distinct/total) / float64(s.BlocksPerKey)
	// The estimate's standard deviation, after Whang, Vander-Zanden and Taylor's linear counting.
	throws := distinct * float64(s.BlocksPerKey)
	load := min(float64(capacity)*throws/total, 50)
	deviation := math.Sqrt(total*(math.Expm1(load)-load)) / throws

	perBlock := count * float64(s.BlocksPerKey) / float64(s.Blocks)
	return Observation{
		Fill: float64(set) / total, Count: uint64(math.Round(count)),
		Rate:      s.allBlocks(pass+float64(perBlock*sameInBlock), count),
		Saturated: set == cells, OverCapacity: set == cells || count > float64(capacity)+5*deviation+0.5,
	}
}
