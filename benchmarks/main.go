// Command benchmarks measures the filters beside their peers. Run it through the script "run" in this folder.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/blocked/blocked/benchmarks/internal/boost"
	"github.com/blocked/blocked/benchmarks/internal/harness"
)

// A suite is one comparison, with its own table in the docs.
type suite struct {
	name    string
	measure func(*harness.Run)
}

// suites is in the order in which the files register them.
var suites []suite

func main() {
	log.SetFlags(0)
	var names []string
	for _, s := range suites {
		names = append(names, s.name)
	}
	name := flag.String("suite", "core", "what to measure: "+strings.Join(names, ", "))
	quick := flag.Bool("quick", false, "fewer keys and rounds, in under a minute")
	only := flag.String("only", "", "time only the cases whose size/work/filter matches this `regexp`")
	docs := flag.Bool("docs", false, "write the results into results and ../docs, and draw the chart")
	flag.Parse()

	run := &harness.Run{Effort: harness.Full, Progress: os.Stderr}
	if *quick {
		run.Effort = harness.Quick
	}
	if *only != "" {
		pattern, err := regexp.Compile(*only)
		if err != nil {
			log.Fatalf("-only: %v", err)
		}
		run.Only = pattern.MatchString
	}
	index := slices.Index(names, *name)
	switch {
	case index < 0 || flag.NArg() > 0:
		flag.Usage()
		os.Exit(2)
	case *docs && (*quick || *only != "" || *name == "core" && !boost.Available):
		log.Fatal("-docs needs a full run, and Boost for the suite core")
	}

	suites[index].measure(run)
	fmt.Println(run.Markdown())
	if *docs {
		if err := updateDocs("../docs", "results", *name, run); err != nil {
			log.Fatal(err)
		}
	}
}

// must returns value. A benchmark has no use for an error but to stop.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func closeAll(closers []io.Closer) {
	for _, c := range closers {
		check(c.Close())
	}
}
