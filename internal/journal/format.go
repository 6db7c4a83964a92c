// Package journal reads and writes the log of new hashes that lies beside a durable filter. docs/format.md specifies it.
//
// A journal is a header and a row of records, each with a checksum. After every sync, the header is given the length
// that is now on the disk. Up to there, anything wrong is damage. Past there it is a write that a crash has torn.
package journal

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
)

const (
	magic   = "\x89BLJ\r\n\x1a\n"
	version = 1

	atVersion  = 8
	atIdentity = 10
	atSalt     = 48
	atSum      = 56
	atMarks    = 64
	// There are two marks, written in turn, so that a reader or a crash that meets one half written still has the other.
	markSize   = 16
	headerSize = atMarks + 2*markSize

	recordHead = 16
	sumSize    = 8
	// maxWords bounds a record, and so a reader's memory.
	maxWords = 1 << 16
)

// The types of record.
const (
	hashesRecord = 1
	stageRecord  = 2
)

var le = binary.LittleEndian

// salt is random for each journal, so that blocks of an earlier one, which a crash may expose, do not pass.
type salt uint64

// sum also depends on where the bytes lie.
func (s salt) sum(b []byte, offset int64) uint64 { return xxh3.HashSeed(b, uint64(s)+uint64(offset)) }

func (s salt) appendMark(b []byte, synced int64) []byte {
	b = le.AppendUint64(b, uint64(synced))
	return le.AppendUint64(b, s.sum(b[len(b)-8:], 0))
}

func encodeHeader(filter *container.Header, s salt) []byte {
	b := append(le.AppendUint16([]byte(magic), version), filter.Identity()...)
	b = le.AppendUint64(b, uint64(s))
	b = le.AppendUint64(b, xxh3.Hash(b))
	return s.appendMark(s.appendMark(b, headerSize), headerSize)
}

// state is what a header says.
type state struct {
	salt   salt
	synced int64 // the length that is known to be on the disk
	mark   int64 // which of the two says so
}

// decodeHeader is given less than a header if the file has less.
func decodeHeader(b []byte, filter *container.Header) (s state, err error) {
	switch {
	case !bytes.HasPrefix([]byte(magic), b[:min(len(b), len(magic))]):
		return s, container.Corrupt("the file has a journal's name, and is none")
	case len(b) >= atIdentity && le.Uint16(b[atVersion:]) != version:
		return s, fmt.Errorf("%w: journal version %d, and this program reads version %d", blocked.ErrUnsupported, le.Uint16(b[atVersion:]), version)
	case len(b) < headerSize:
		return s, fmt.Errorf("%w: the journal has %d bytes, and its header alone has %d", blocked.ErrTruncated, len(b), headerSize)
	case xxh3.Hash(b[:atSum]) != le.Uint64(b[atSum:]):
		return s, container.Corrupt("the checksum of the journal's header does not match")
	case !bytes.Equal(b[atIdentity:atSalt], filter.Identity()):
		return s, fmt.Errorf("%w: the journal belongs to a filter of another kind, hashing or size; put that filter back, or remove the journal", blocked.ErrIncompatible)
	}
	s.salt = salt(le.Uint64(b[atSalt:]))
	for i := range int64(2) {
		mark := b[atMarks+i*markSize:][:markSize]
		if length := int64(le.Uint64(mark)); length > s.synced && bytes.Equal(mark, s.salt.appendMark(nil, length)) {
			s.synced, s.mark = length, i
		}
	}
	if s.synced < headerSize {
		return s, container.Corrupt("both marks of the journal's synced length are damaged")
	}
	return s, nil
}

// head is the start of a record.
type head struct {
	words uint32
	kind  uint16
	// stage and room are for a scalable filter: the stage that the record is about, and the keys that it takes afterwards.
	stage uint16
	room  uint64
}

func (h head) put(b []byte) {
	le.PutUint32(b, h.words)
	le.PutUint16(b[4:], h.kind)
	le.PutUint16(b[6:], h.stage)
	le.PutUint64(b[8:], h.room)
}

func headOf(b []byte) head {
	return head{le.Uint32(b), le.Uint16(b[4:]), le.Uint16(b[6:]), le.Uint64(b[8:])}
}

func (h head) size() int { return recordHead + 8*int(h.words) + sumSize }

const planWords = 5

func encodePlan(p blocked.Plan) [planWords]uint64 {
	return [...]uint64{p.Capacity, math.Float64bits(p.TargetRate), p.Blocks, uint64(p.K), uint64(p.BlocksPerKey)}
}

func decodePlan(w []uint64) blocked.Plan {
	// A value past its limit must not wrap round to a good one.
	return blocked.Plan{Capacity: w[0], TargetRate: math.Float64frombits(w[1]), Blocks: w[2], K: int(min(w[3], 255)), BlocksPerKey: int(min(w[4], 255))}
}
