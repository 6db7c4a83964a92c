package journal

import (
	"io"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/compose"
	"github.com/blocked/blocked/internal/container"
)

// batchLen is how many hashes are collected, so that every core gets a share of them.
const batchLen = 1 << 20

// Replay adds the journals' keys to a filter that was read from a file with that header.
// It is a *blocked.Filter or a *scalable.Filter, since no other has a journal.
func (f Found) Replay(header *container.Header, filter io.WriterTo) error {
	p := replayer{stages: compose.StagesOf(filter)}
	p.fixed, _ = filter.(*blocked.Filter)
	for _, r := range f.each() {
		err := r.scan(header, p.take)
		if err == nil {
			err = p.addBatch()
		}
		if err != nil {
			return container.WithPath(r.path, err)
		}
	}
	return nil
}

// replayer joins the records of one stage.
type replayer struct {
	fixed  *blocked.Filter
	stages compose.Stages
	batch  []uint64
	last   head // of the batch's records
}

func (p *replayer) take(h head, body []byte) error {
	hashes := p.stages != nil && h.kind == hashesRecord || p.fixed != nil && h == head{words: h.words, kind: hashesRecord}
	if !hashes && (p.stages == nil || h.kind != stageRecord || h.words != planWords) {
		return container.Corrupt("the journal has a record of type %d, with %d words, that does not suit this filter", h.kind, h.words)
	}
	if !hashes || h.stage != p.last.stage || len(p.batch) >= batchLen {
		if err := p.addBatch(); err != nil {
			return err
		}
	}
	if !hashes {
		return p.stages.RestoreStage(int(h.stage), decodePlan(appendWords(nil, body)))
	}
	p.batch, p.last = appendWords(p.batch, body), h
	return nil
}

func (p *replayer) addBatch() (err error) {
	switch {
	case len(p.batch) == 0:
	case p.fixed != nil:
		p.fixed.AddHashBatchParallel(p.batch)
	default:
		err = p.stages.Restore(int(p.last.stage), p.last.room, p.batch)
	}
	p.batch = p.batch[:0]
	return err
}

func appendWords(words []uint64, body []byte) []uint64 {
	for ; len(body) >= 8; body = body[8:] {
		words = append(words, le.Uint64(body))
	}
	return words
}
