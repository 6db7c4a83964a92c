package model

import "math"

// Shape is the geometry of a filter.
type Shape struct {
	Blocks       uint64
	K            int
	BlocksPerKey int
	// Counters is true if a lane is 16 counters, not 64 bits.
	Counters bool
}

// laneLog returns the base-2 logarithm of a lane's width.
func (s Shape) laneLog() int {
	if s.Counters {
		return 4
	}
	return 6
}

const (
	// Each block sees 32 bits of the hash, and the whole filter 64.
	sameInBlock = 1.0 / (1 << 32)
	sameHash    = 1.0 / (1 << 64)

	// headroom is how many standard deviations of one filter's luck the rate allows for.
	headroom = 2
)

// allowance covers how much worse the real salts are than ideal hashing. docs/sizing.md has the measurements.
func allowance(k int) float64 {
	if k <= lanes {
		return 1.005
	}
	return 1.005 + float64(0.001*float64((k-lanes)*(k-lanes)))
}

// Rate returns the false-positive rate that a filter of this shape promises when it holds that many keys.
func (s Shape) Rate(keys uint64) float64 {
	mean, variance := s.blockPass(keys)
	perBlock := float64(mean*allowance(s.K)) + float64(headroom*math.Sqrt(variance/float64(s.Blocks)))
	return s.allBlocks(perBlock, float64(keys))
}

func (s Shape) allBlocks(perBlock, keys float64) float64 {
	rate := 1.0
	for range s.BlocksPerKey {
		rate *= perBlock
	}
	return min(1, float64(rate)+float64(keys*sameHash))
}

// blockPass returns the mean chance that an absent key passes a block, and the
// variance of that chance between blocks that is left once their total load is fixed.
func (s Shape) blockPass(keys uint64) (mean, variance float64) {
	table := passTable(s.K, s.laneLog())
	placed := float64(float64(keys) * float64(s.BlocksPerKey))
	meanLoad := placed / float64(s.Blocks)
	if meanLoad >= float64(len(table)) {
		return 1, 0
	}

	var square, loadSquare, cross float64
	total := EachLoad(placed, s.Blocks, func(load int, weight float64) {
		pass := 1.0
		if load < len(table) {
			pass = table[load] + float64(float64(load)*sameInBlock)
		}
		offset := float64(load) - meanLoad
		mean += float64(weight * pass)
		square += float64(weight * pass * pass)
		loadSquare += float64(weight * offset * offset)
		cross += float64(weight * pass * offset)
	})
	mean, square = mean/total, square/total

	// Blocks of equal load differ too: a lane's count of set bits has a relative variance below 1/(2 × its width).
	variance = float64(square * float64(s.K*s.K) / float64(int(2*lanes)<<s.laneLog()))
	if loadSquare > 0 {
		variance += max(0, square-float64(mean*mean)-float64(cross*cross/(loadSquare*total)))
	}
	return mean, variance
}

// EachLoad calls visit for each likely load of one block, when keys are placed at
// random in blocks, with a weight in proportion to its binomial chance. It returns the weights' sum.
func EachLoad(keys float64, blocks uint64, visit func(load int, weight float64)) (total float64) {
	// Rare heavy blocks decide a low rate, so the upper tail is followed further.
	const negligibleBelow, negligibleAbove = 1e-9, 1e-18
	others := float64(blocks - 1)
	mode := int(keys / float64(blocks))
	for load, weight := mode, 1.0; weight > negligibleAbove; load++ {
		visit(load, weight)
		total += weight
		if float64(load) >= keys {
			break
		}
		weight = float64(weight * ((keys - float64(load)) / (float64(load+1) * others)))
	}
	for load, weight := mode, 1.0; load > 0 && weight > negligibleBelow; load-- {
		weight = float64(weight * (float64(load) * others / (keys - float64(load-1))))
		visit(load-1, weight)
		total += weight
	}
	return total
}
