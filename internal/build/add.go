package build

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/keylist"
	"github.com/blocked/blocked/internal/keytext"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/saved"
	"github.com/blocked/blocked/internal/tally"
	"github.com/blocked/blocked/internal/unpack"
)

// Adder adds keys to a copy in memory of a saved filter.
type Adder struct {
	target
	path, kind  string
	lock        *saved.Lock
	compression unpack.Format
	format      keytext.Format
	hasher      keyhash.Hasher
	foldsCase   bool
	found       []bool
	gained      bool // the filter lacked some key
}

// Added is what an Adder has read and made. Its Filter is the result as it is in memory: save the Adder instead.
type Added struct {
	Result
	Kind string
}

// NewAdder loads and verifies the filter at path, whose lock the caller keeps until it has saved the result.
func NewAdder(path string, lock *saved.Lock, secret blocked.Option) (*Adder, error) {
	s, err := saved.OpenStream(path)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	a := &Adder{path: path, kind: s.Kind, lock: lock, compression: s.Compression, foldsCase: s.IgnoreCase}
	a.format, _ = keytext.FormatOf(s.Metadata) // OpenStream has checked it
	a.target, err = loadTarget(path, s, secret)
	if err != nil {
		return nil, err
	}
	_, a.hasher, err = saved.Hashing(secret, s.Seed, s.IgnoreCase)
	return a, err
}

// Options returns how to read lists so that check finds their keys in the filter.
func (a *Adder) Options(o keylist.Options) (keylist.Options, error) {
	if o.TypeGiven && o.Type == keytext.Domain && a.format.Type == keytext.Text {
		return o, fmt.Errorf("%s is a filter of lines, so check would not read its queries as domains; leave out --format, or build a filter of domains", a.path)
	}
	format := a.format
	format.Recorded = true // check reads the queries of a program's filter as lines, and detects nothing
	o.Use = keylist.Keys
	return o.For(format)
}

// Run adds the lists' keys. After an error the filter must not be saved.
func (a *Adder) Run(ctx context.Context, lists *keylist.Lists, tempDir string) (r Added, err error) {
	r.Kind, r.Filter, r.FoldsCase = a.kind, a.filter, a.foldsCase
	if a.removes {
		err = a.addOnce(ctx, lists, tempDir, &r.Result)
	} else {
		err = a.addAll(lists, &r.Result)
	}
	if err != nil {
		return r, err
	}
	if r.Read.Keys == 0 {
		return r, noKeys(&r.Read)
	}
	r.Stats = a.filter.Stats()
	if a.overfull(&r.Made) {
		return r, a.overCapacity(fmt.Sprint("about ", max(r.Stats.Count, r.Distinct)), r.Stats.Capacity, "")
	}
	joined := a.format.Join(r.Read.KeyFormat)
	if joined.Trim == a.format.Trim {
		return r, nil
	}
	metadata := map[string]string{}
	maps.Copy(metadata, a.filter.Metadata())
	joined.Record(metadata)
	return r, a.filter.SetMetadata(metadata)
}

func (a *Adder) addAll(lists *keylist.Lists, r *Result) (err error) {
	var counter tally.Counter
	r.Read, err = scanHashes(lists, &a.hasher, func(hashes []uint64) error {
		counter.Add(hashes)
		return a.add(hashes)
	})
	r.Distinct, r.Exact = counter.Distinct(), counter.Exact()
	return err
}

// addOnce adds each distinct key once, even one that seems to be there: that may be
// a false positive, which would be lost when the key that it resembles is removed.
func (a *Adder) addOnce(ctx context.Context, lists *keylist.Lists, tempDir string, r *Result) (err error) {
	var buckets tally.Buckets
	buckets.Dir = tempDir
	defer buckets.Close()
	r.Read, err = scanHashes(lists, &a.hasher, buckets.Add)
	if err != nil {
		return err
	}
	_, r.Distinct, err = buckets.Count()
	r.Exact = true
	if err == nil && a.room == allKeysTakeSlots {
		if s := a.filter.Stats(); s.Count+r.Distinct > s.Capacity {
			return a.overCapacity(fmt.Sprint(s.Count+r.Distinct), s.Capacity, " (in this kind a key that is there already takes room again)")
		}
	}
	var scratch tally.Scratch
	for i := 0; i < tally.BucketCount && err == nil; i++ {
		err = buckets.Distinct(i, &scratch, func(hashes []uint64) error { return cmp.Or(a.add(hashes), ctx.Err()) })
	}
	return err
}

func (a *Adder) add(hashes []uint64) error {
	if a.room == newKeysTakeRoom && !a.gained {
		a.found = mem.Resized(a.found, len(hashes))
		a.gained = a.filter.ContainsHashBatch(hashes, a.found) < len(hashes)
	}
	if _, err := a.insert(hashes); err != nil {
		return fmt.Errorf("%s is unchanged: %w", a.path, err)
	}
	return nil
}

// overfull is for the kinds that do not count their keys, so that their bits must decide.
func (a *Adder) overfull(m *Made) bool {
	tookRoom := a.room == allKeysTakeBits || a.room == newKeysTakeRoom && a.gained
	return tookRoom && (MissesItsRate(m.Stats) || m.Exact && m.Distinct > m.Stats.Capacity)
}

func (a *Adder) overCapacity(keys string, capacity uint64, note string) error {
	return fmt.Errorf("%s would hold %s keys, past its capacity of %d%s, and is unchanged; build it again with a larger --capacity", a.path, keys, capacity, note)
}

// WriteTo writes the filter, compressed as its file was. It fails if that file has changed since it was read.
func (a *Adder) WriteTo(w io.Writer) (int64, error) {
	n, err := a.compression.Repack(a.filter).WriteTo(w)
	return n, cmp.Or(err, a.lock.Unchanged())
}
