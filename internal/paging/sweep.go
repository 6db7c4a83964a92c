package paging

import (
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/osfile"
)

// BeginSweep comes before work that reads the whole mapping in order. Until EndSweep, faults
// read ahead, and take huge pages where the file system has them. Sweeps may overlap.
func (p *Pager) BeginSweep() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.sweeps.Add(1) == 1 {
		adviseSweep(p.mapping, mem.WantsHugePages())
	}
}

// EndSweep leaves the huge pages that are mapped. A later fault reads one small page again.
func (p *Pager) EndSweep() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.sweeps.Add(-1) == 0 {
		endSweep(p.mapping, mem.WantsHugePages())
	}
}

// Preload brings every page of a mapping into memory. p may be nil.
func (p *Pager) Preload(mapping []byte) error {
	// The system holds a lock on the address space for each piece, and the Go runtime may need it.
	const piece = 4 << 20
	p.BeginSweep()
	defer p.EndSweep()
	for ; len(mapping) > 0 && (p == nil || !p.closed.Load()); mapping = mapping[min(piece, len(mapping)):] {
		if err := osfile.Preload(mapping[:min(piece, len(mapping))]); err != nil {
			return err
		}
	}
	return nil
}
