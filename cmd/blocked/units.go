package main

import (
	"errors"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

const defaultRate = 1e-4

// number keeps the exponent small, so that exact arithmetic on it is quick.
const number = `((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)`

var (
	ratePattern  = regexp.MustCompile(`^` + number + ` ?(%?)$`)
	countPattern = regexp.MustCompile(`^` + number + `([kKMGBT]?)$`)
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
		if exact.Mul(exact, big.NewRat(countUnits[parts[2]], 1)); exact.IsInt() && exact.Num().IsUint64() {
			*c = countValue(exact.Num().Uint64())
			return nil
		}
	}
	return errors.New("a count is a whole number below 2^64, such as 1000000, 1e6 or 1M")
}

func (c *countValue) String() string { return strconv.FormatUint(uint64(*c), 10) }
func (c *countValue) Type() string   { return "count" }
