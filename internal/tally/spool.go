package tally

// SpoolChunk is how many hashes a Spool keeps in memory, and the most that it hands over at a time.
const SpoolChunk = 1 << 20

// Spool keeps hashes for a second pass, in a temporary file once there are many.
type Spool struct {
	TempFile
	held []uint64
}

// Add keeps the hashes.
func (s *Spool) Add(hashes []uint64) error {
	for len(hashes) > 0 {
		if len(s.held) == SpoolChunk {
			if err := s.append(s.held); err != nil {
				return err
			}
			s.held = s.held[:0]
		}
		n := min(len(hashes), SpoolChunk-len(s.held))
		s.held, hashes = append(s.held, hashes[:n]...), hashes[n:]
	}
	return nil
}

// Replay calls use with every hash, in order. The slice is valid only during the call.
func (s *Spool) Replay(use func(hashes []uint64) error) error {
	buf := make([]uint64, min(s.length, SpoolChunk))
	for at := int64(0); at < s.length; at += SpoolChunk {
		if err := s.read(buf, at); err != nil {
			return err
		}
		if err := use(buf); err != nil {
			return err
		}
	}
	return use(s.held)
}

// Close removes the file.
func (s *Spool) Close() {
	s.close()
	s.held = nil
}
