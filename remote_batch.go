package blocked

import (
	"cmp"
	"runtime"
	"slices"
	"sync"

	"github.com/blocked/blocked/internal/answers"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/keyhash"
)

// The documentation of Remote.ContainsBatch states these.
const (
	remoteStageLen = 1 << 16  // keys that are sorted together
	remoteGap      = 32 << 10 // unwanted bytes that cost less than another request
	remoteMaxRead  = 1 << 20
	remoteInFlight = 16
)

// remoteProbe is one key's look at one block.
type remoteProbe struct {
	hash   uint64
	key    int32 // its index in the stage
	passed bool  // the block was read, and has the key's bits
}

// remoteRound reads one block for each key of a stage that is still undecided.
type remoteRound struct {
	*Remote
	found []bool

	mu       sync.Mutex
	waiting  []remoteProbe // in the order of their blocks
	err      error
	aborted  bool // the reader panicked, or ended its goroutine
	panicked any
}

func (r *Remote) containsKeys(keys *keyhash.Keys, found []bool) (_ int, err error) {
	filter := r.live()
	found = keys.Answers(found)
	buf := make([]uint64, min(len(found), remoteStageLen))
	probes := make([]remoteProbe, 0, len(buf))
	var buffers [remoteInFlight][]byte
	for at := 0; at < len(found); {
		hashes := filter.hasher.Fill(buf, keys, at)
		stage := found[at : at+len(hashes)]
		probes = probes[:0]
		for i, hash := range hashes {
			// A key is "maybe" until a block that was read rules it out.
			probes, stage[i] = append(probes, remoteProbe{hash: hash, key: int32(i)}), true
		}
		for range filter.blocksPerKey {
			// A block's index rises with the hash.
			slices.SortFunc(probes, func(a, b remoteProbe) int { return cmp.Compare(a.hash, b.hash) })
			round := remoteRound{Remote: r, found: stage, waiting: probes}
			if failure := round.run(buffers[:min(len(buffers), len(probes))]); err == nil {
				err = failure
			}
			probes = nextProbes(probes)
		}
		at += len(hashes)
	}
	return answers.Count(found), err
}

// nextProbes keeps the probes that passed, and moves each to its key's next block.
func nextProbes(probes []remoteProbe) []remoteProbe {
	kept := probes[:0]
	for _, p := range probes {
		if p.passed {
			kept = append(kept, remoteProbe{hash: keyhash.Remix(p.hash), key: p.key})
		}
	}
	return kept
}

// run reads with one goroutine for each buffer. None outlives it, even if the reader panics.
func (r *remoteRound) run(buffers [][]byte) error {
	var workers sync.WaitGroup
	for i := range buffers {
		workers.Add(1)
		go func() {
			defer workers.Done()
			r.work(&buffers[i])
		}()
	}
	workers.Wait()
	switch {
	case r.panicked != nil:
		panic(r.panicked)
	case r.aborted:
		runtime.Goexit()
	}
	return r.err
}

func (r *remoteRound) work(buf *[]byte) {
	finished := false
	defer func() {
		if !finished {
			r.abort(recover())
		}
	}()
	for probes := r.take(); len(probes) > 0; probes = r.take() {
		r.answer(probes, buf)
	}
	finished = true
}

// take returns the probes that share the next read.
func (r *remoteRound) take() (probes []remoteProbe) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.waiting) == 0 {
		return nil
	}
	start := r.blockAt(r.waiting[0].hash)
	n, end := 1, start+blockBytes
	for ; n < len(r.waiting); n++ {
		at := r.blockAt(r.waiting[n].hash)
		if at-end > remoteGap || at+blockBytes-start > remoteMaxRead {
			break
		}
		end = at + blockBytes
	}
	probes, r.waiting = r.waiting[:n], r.waiting[n:]
	return probes
}

func (r *remoteRound) answer(probes []remoteProbe, buf *[]byte) {
	start := r.blockAt(probes[0].hash)
	length := int(r.blockAt(probes[len(probes)-1].hash) + blockBytes - start)
	if length > len(*buf) {
		*buf = make([]byte, min(2*length, remoteMaxRead))
	}
	fetched := (*buf)[:length]
	if err := container.ReadFullAt(r.src, fetched, start); err != nil {
		r.fail(err)
		return
	}
	for i := range probes {
		p := &probes[i]
		p.passed = r.inBlock(fetched[r.blockAt(p.hash)-start:], p.hash)
		r.found[p.key] = p.passed
	}
}

func (r *remoteRound) fail(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == nil {
		r.err = err
	}
}

func (r *remoteRound) abort(panicked any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting, r.aborted = nil, true
	if r.panicked == nil {
		r.panicked = panicked
	}
}
