package mem

// The runtime's clear and copy, like any assembly, cannot be preempted. If the collector
// needs to stop the world meanwhile, every goroutine waits. So large ones go piece by piece.

// Piece is how many bytes one call into assembly may take.
const Piece = 256 << 10

// Clear is the built-in clear.
func Clear(b []byte) {
	for ; len(b) > 0; b = b[min(len(b), Piece):] {
		clearPiece(b[:min(len(b), Piece)])
	}
}

// Copy is the built-in copy, for slices that do not overlap.
func Copy(dst, src []byte) int {
	n := min(len(dst), len(src))
	for at := 0; at < n; at += Piece {
		copyPiece(dst[at:], src[at:min(n, at+Piece)])
	}
	return n
}

// A signal seldom finds these loops outside assembly, but a call that is not inlined lets the scheduler in.

//go:noinline
func clearPiece(b []byte) { clear(b) }

//go:noinline
func copyPiece(dst, src []byte) { copy(dst, src) }
