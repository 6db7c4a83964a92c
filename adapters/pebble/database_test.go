package blockedpebble

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func key(i int) []byte { return fmt.Appendf(nil, "key%08d", i) }

// absentKey sorts just after key(i), so that a table's bounds do not rule it out.
func absentKey(i int) []byte { return append(key(i), 'x') }

func keysPerTable() int {
	if testing.Short() {
		return 1000
	}
	return 10_000
}

func withAdapter(t *testing.T) *pebble.Options {
	t.Helper()
	opts := new(pebble.Options)
	check(t, Configure(opts, 10))
	return opts
}

func withOnly(p pebble.FilterPolicy) *pebble.Options {
	opts := new(pebble.Options)
	opts.Levels[0].FilterPolicy = p // the other levels inherit it
	return opts
}

// database is a Pebble database whose table number i holds the i-th run of keysPerTable keys.
type database struct {
	*pebble.DB
	t      *testing.T
	dir    string
	suffix string // follows each stored key
	tables int
}

func create(t *testing.T, opts *pebble.Options) *database {
	d := &database{t: t, dir: t.TempDir()}
	t.Cleanup(d.close)
	d.reopen(opts)
	return d
}

func (d *database) close() {
	if db := d.DB; db != nil {
		d.DB = nil
		check(d.t, db.Close())
	}
}

func (d *database) reopen(opts *pebble.Options) {
	d.close()
	opts.DisableAutomaticCompactions = true
	var err error
	d.DB, err = pebble.Open(d.dir, opts)
	check(d.t, err)
}

func (d *database) write(from, to int) {
	batch := d.NewBatch()
	for i := from; i < to; i++ {
		check(d.t, batch.Set(append(key(i), d.suffix...), key(i), nil))
	}
	check(d.t, batch.Commit(pebble.NoSync))
	check(d.t, d.Flush())
}

func (d *database) addTable() {
	d.write(d.tables*keysPerTable(), (d.tables+1)*keysPerTable())
	d.tables++
}

func (d *database) compact() {
	// Pebble moves a table that overlaps no other, and would not rewrite its filter.
	for table := range d.tables {
		d.write(table*keysPerTable(), table*keysPerTable()+1)
	}
	check(d.t, d.Compact(d.t.Context(), []byte("a"), []byte("z"), false))
}

func (d *database) wantPolicies(want ...string) {
	d.t.Helper()
	levels, err := d.SSTables(pebble.WithProperties())
	check(d.t, err)
	names := map[string]bool{}
	for _, table := range slices.Concat(levels...) {
		names[table.Properties.FilterPolicyName] = true
	}
	if got := slices.Sorted(maps.Keys(names)); !slices.Equal(got, want) {
		d.t.Fatalf("the tables' policies are %q, want %q", got, want)
	}
}

func (d *database) get(k []byte) []byte {
	value, closer, err := d.Get(append(k, d.suffix...))
	if errors.Is(err, pebble.ErrNotFound) {
		return nil
	}
	check(d.t, err)
	value = bytes.Clone(value)
	check(d.t, closer.Close())
	return value
}

func (d *database) seek(k []byte) []byte {
	iter, err := d.NewIter(&pebble.IterOptions{UseL6Filters: true})
	check(d.t, err)
	var value []byte
	if iter.SeekPrefixGE(k) {
		value = bytes.Clone(iter.Value())
	}
	check(d.t, iter.Close())
	return value
}

func (d *database) wantEveryKey() {
	d.t.Helper()
	for i := range d.tables * keysPerTable() {
		if got, sought := d.get(key(i)), d.seek(key(i)); !bytes.Equal(got, key(i)) || !bytes.Equal(sought, key(i)) {
			d.t.Fatalf("%s: Get gives %q and SeekPrefixGE %q", key(i), got, sought)
		}
	}
}

// savedShare reads absent keys within one table, and returns the share that a filter answered.
func (d *database) savedShare(label string, table int, read func([]byte) []byte) float64 {
	d.t.Helper()
	before, reads := d.Metrics().Filter, keysPerTable()-1
	for i := range reads {
		if k := absentKey(table*keysPerTable() + i); read(k) != nil {
			d.t.Fatalf("%s: found %s", label, k)
		}
	}
	after := d.Metrics().Filter
	saved := after.Hits - before.Hits
	d.t.Logf("%s: %d of %d reads saved, %d false positives", label, saved, reads, after.Misses-before.Misses)
	return float64(saved) / float64(reads)
}

func (d *database) wantSaved(label string, table int, read func([]byte) []byte) {
	d.t.Helper()
	const rate = 0.01 // the nominal rate of both policies at 10 bits for each key
	least := 1 - rate - 5*math.Sqrt(rate*(1-rate)/float64(keysPerTable()-1))
	if share := d.savedShare(label, table, read); share < least {
		d.t.Errorf("%s: saved a share of %.4f, want at least %.4f", label, share, least)
	}
}

func (d *database) wantNoneSaved(label string, table int, read func([]byte) []byte) {
	d.t.Helper()
	if share := d.savedShare(label, table, read); share != 0 {
		d.t.Errorf("%s: saved a share of %.4f, want none", label, share)
	}
}

func TestFlushCompactReopen(t *testing.T) {
	d := create(t, withAdapter(t))
	d.addTable()
	d.addTable()
	d.wantPolicies(policyName)
	d.wantEveryKey()
	d.wantSaved("flushed, Get", 0, d.get)
	d.wantSaved("flushed, SeekPrefixGE", 1, d.seek)

	d.compact()
	d.wantPolicies(policyName)
	d.wantEveryKey()

	d.reopen(withAdapter(t))
	d.wantEveryKey()
	d.wantSaved("last level, SeekPrefixGE with UseL6Filters", 0, d.seek)
	d.wantNoneSaved("last level, Get", 0, d.get)
}

func TestOlderTablesWithPebblesFilter(t *testing.T) {
	builtin := bloom.FilterPolicy(10)
	d := create(t, withOnly(builtin))
	d.addTable()

	d.reopen(withAdapter(t))
	d.addTable()
	d.wantPolicies(policyName, builtin.Name())
	d.wantEveryKey()
	d.wantSaved("old table", 0, d.get)
	d.wantSaved("new table", 1, d.get)

	d.reopen(withOnly(newPolicy(t)))
	d.wantEveryKey()
	d.wantNoneSaved("old table, without Configure", 0, d.get)

	d.reopen(withAdapter(t))
	d.compact()
	d.wantPolicies(policyName)
	d.reopen(withAdapter(t))
	d.wantEveryKey()
	d.wantSaved("old table, rewritten", 0, d.seek)
}

func TestReopenWithoutAdapter(t *testing.T) {
	builtin := bloom.FilterPolicy(10)
	d := create(t, withAdapter(t))
	d.addTable()
	for _, p := range []pebble.FilterPolicy{pebble.NoFilterPolicy, builtin} {
		d.reopen(withOnly(p))
		d.wantEveryKey()
		d.wantNoneSaved("reopened with "+p.Name(), 0, d.get)
	}
	d.compact()
	d.wantPolicies(builtin.Name())
	d.wantEveryKey()
}

func TestFilterHoldsPrefixes(t *testing.T) {
	comparer := *pebble.DefaultComparer
	comparer.Name = "versioned"
	comparer.Split = func(k []byte) int {
		prefix, _, _ := bytes.Cut(k, []byte("@"))
		return len(prefix)
	}
	opts := withAdapter(t)
	opts.Comparer = &comparer
	d := create(t, opts)
	d.suffix = "@7"
	d.addTable()
	d.wantEveryKey()
	d.wantSaved("absent prefixes", 0, d.seek)
}

// failing writes with a builder that has no size, so that Finish fails.
type failing struct{ pebble.FilterPolicy }

func (failing) NewWriter(pebble.FilterType) pebble.FilterWriter { return &writer{policy: new(policy)} }

func TestEmptyFilterBlockLosesNoKey(t *testing.T) {
	for _, format := range []pebble.FormatMajorVersion{pebble.FormatMinSupported, pebble.FormatNewest} {
		opts := withOnly(failing{newPolicy(t)})
		opts.FormatMajorVersion = format
		d := create(t, opts)
		d.addTable()
		d.wantEveryKey()

		d.reopen(withAdapter(t))
		d.wantEveryKey()
		d.wantNoneSaved("empty filter", 0, d.get)
		d.compact()
		d.wantEveryKey()
		d.wantSaved("empty filter, rewritten", 0, d.seek)
	}
}
