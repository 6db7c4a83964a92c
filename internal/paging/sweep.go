package paging

import (
	"slices"

	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/osfile"
)

// BeginSweep comes before work that reads the whole mapping in order. Until EndSweep, faults read ahead. Sweeps may overlap.
func (p *Pager) BeginSweep() { p.changeSweeps(1) }

// EndSweep makes a fault read one page again.
func (p *Pager) EndSweep() { p.changeSweeps(-1) }

func (p *Pager) changeSweeps(by int32) {
	if p != nil {
		p.sweeps.Add(by)
		p.restoreAdvice(p.mapping)
	}
}

func (p *Pager) restoreAdvice(part []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.sweeps.Load() > 0 {
		adviseNormal(part)
	} else {
		adviseRandom(part)
	}
}

const (
	hugePage = 2 << 20
	// A stream reads so many parts of this length at once.
	partLen, partsAhead = 4 * hugePage, 3
)

// Stream brings the mapping into memory in order, on huge pages where the file system has them. Each time that
// more is there, it calls ready with the length that is left. It reads on meanwhile, but only a little way.
func (p *Pager) Stream(ready func(left int)) error {
	var pending []chan error
	defer func() { // nothing may read the mapping afterwards
		for _, done := range pending {
			<-done
		}
	}()
	for started, arrived := 0, 0; arrived < len(p.mapping) && !p.closed.Load(); {
		for ; len(pending) < partsAhead && started < len(p.mapping); started += min(partLen, len(p.mapping)-started) {
			done := make(chan error, 1)
			pending = append(pending, done)
			go func(part []byte) { done <- p.populate(part) }(p.mapping[started:][:min(partLen, len(p.mapping)-started)])
		}
		done := pending[0]
		pending = pending[1:]
		if err := <-done; err != nil {
			return err
		}
		arrived += min(partLen, len(p.mapping)-arrived)
		ready(len(p.mapping) - arrived)
	}
	return nil
}

// populate gets huge pages from a fault in each, while the part is still marked as random: read-ahead would fill it with smaller ones.
// The advice for huge pages must then go, since with it any later fault reads 2 MiB. The pages stay mapped.
func (p *Pager) populate(part []byte) error {
	if mem.WantsHugePages() && adviseHuge(part) {
		for page := range slices.Chunk(part, hugePage) {
			_ = osfile.Preload(page[:1]) // an error comes again below
		}
		adviseNotHuge(part)
	}
	adviseNormal(part)
	defer p.restoreAdvice(part)
	return osfile.Preload(part)
}

// Preload brings every page of a mapping into memory. p may be nil.
func (p *Pager) Preload(mapping []byte) error {
	if p == nil {
		return osfile.Preload(mapping)
	}
	return p.Stream(func(int) {})
}
