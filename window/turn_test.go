package window

import (
	"testing"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/compose"
	"github.com/blocked/blocked/internal/testkit"
)

// A probe looks at the newest generation. Then the key is renewed there, and a turn empties the oldest,
// which had it, before the probe gets that far. The key was in its period throughout.
func TestProbeThatOverlapsATurn(t *testing.T) {
	const key, period = 0x9e3779b97f4a7c15, time.Minute
	for name, probe := range map[string]func(*Filter) bool{
		"single": func(f *Filter) bool { return f.ContainsHash(key) },
		"batch": func(f *Filter) bool {
			found := make([]bool, 1)
			return f.ContainsHashBatch([]uint64{key}, found) == 1 && found[0]
		},
	} {
		t.Run(name, func(t *testing.T) {
			var (
				now       time.Time
				meanwhile func()
			)
			f := testkit.Must(New(100, 1e-6, period, WithGenerations(2), WithClock(func() time.Time {
				read, interrupt := now, meanwhile
				meanwhile = nil
				if interrupt != nil {
					interrupt()
				}
				return read
			})))
			now = now.Add(period - 1)
			f.AddHash(key)
			now = now.Add(period)
			probed := f.turn()

			// The probe reads the clock just after it takes its turn, which is the last chance to step in.
			// So its look at the newest generation is played by that generation as it was then: empty.
			meanwhile = func() {
				f.AddHash(key)
				now = now.Add(1)
				f.turn()
				probed.generations[0] = compose.Part{Plain: testkit.Must(blocked.New(100, 1e-6))}
			}
			if !probe(f) {
				t.Error("a key is absent within its period")
			}
			if !probed.over.Load() || compose.Contains(probed.generations, key) {
				t.Error("the probe met no turn, or had no need to look again")
			}
		})
	}
}
