package main

import (
	"errors"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/blocked/blocked/internal/mem"
)

const defaultRate = 1e-4

// number keeps the exponent small, so that exact arithmetic on it is quick.
const number = `((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)`

var (
	ratePattern  = regexp.MustCompile(`^` + number + ` ?(%?)$`)
	countPattern = regexp.MustCompile(`^` + number + `([kKMGBT]?)$`)
	sizePattern  = regexp.MustCompile(`^` + number + ` ?(?:([kKMGT])(i?))?B?$`)
	countUnits   = map[string]int64{"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9, "B": 1e9, "T": 1e12}
)

// rateValue is a flag such as 0.01, 1e-6 or 1%.
type rateValue float64

func (r *rateValue) Set(text string) error {
	if parts := ratePattern.FindStringSubmatch(text); parts != nil {
		// Exact until the last step, so that 0.1% and 0.001 give the same filter.
		exact, _ := new(big.Rat).SetString(parts[1])
		if parts[2] == "%" {
			exact.Quo(exact, big.NewRat(100, 1))
		}
		if rate, _ := exact.Float64(); rate > 0 && rate < 1 {
			*r = rateValue(rate)
			return nil
		}
	}
	return errors.New("a rate is above 0 and below 1, such as 0.01, 1e-6 or 1%")
}

func (r *rateValue) String() string { return strconv.FormatFloat(float64(*r), 'g', -1, 64) }
func (r *rateValue) Type() string   { return "rate" }

// countValue is a flag such as 1000000, 1e6 or 1M.
type countValue uint64

func (c *countValue) Set(text string) error {
	if parts := countPattern.FindStringSubmatch(strings.ReplaceAll(text, "_", "")); parts != nil {
		exact, _ := new(big.Rat).SetString(parts[1])
		exact.Mul(exact, big.NewRat(countUnits[parts[2]], 1))
		if exact.IsInt() && exact.Num().IsUint64() {
			*c = countValue(exact.Num().Uint64())
			return nil
		}
	}
	return errors.New("a count is a whole number below 2^64, such as 1000000, 1e6 or 1M")
}

func (c *countValue) String() string { return strconv.FormatUint(uint64(*c), 10) }
func (c *countValue) Type() string   { return "count" }

// sizeValue is a flag such as 500MB or 2GiB.
type sizeValue uint64

func (s *sizeValue) Set(text string) error {
	if parts := sizePattern.FindStringSubmatch(text); parts != nil {
		size, _ := strconv.ParseFloat(parts[1], 64) // an overflow gives infinity
		base := 1000.0
		if parts[3] == "i" {
			base = 1024
		}
		if parts[2] != "" {
			size *= math.Pow(base, float64(1+strings.Index("KMGT", strings.ToUpper(parts[2]))))
		}
		if size >= 1 && size < 1<<63 {
			*s = sizeValue(size)
			return nil
		}
	}
	return errors.New("a size is a number of bytes above 0, such as 500MB or 2GiB")
}

func (s *sizeValue) String() string { return mem.Size(uint64(*s)) }
func (s *sizeValue) Type() string   { return "size" }

// durationValue is a flag such as 90s, 1h30m or 7d.
type durationValue time.Duration

func (d *durationValue) Set(text string) error {
	unit := time.Duration(1)
	if days, ok := strings.CutSuffix(text, "d"); ok && countPattern.MatchString(days) {
		text, unit = days+"h", 24
	}
	value, err := time.ParseDuration(text)
	if err != nil || value <= 0 || value > math.MaxInt64/unit {
		return errors.New("a time is above 0 and has a unit, such as 90s, 1h30m or 7d")
	}
	*d = durationValue(value * unit)
	return nil
}

func (d *durationValue) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

func (d *durationValue) Type() string { return "time" }
