package keyhash

// The hashing of a batch of text. The loops that do most of it have no call in them, and so keep their variables in registers.

import "unsafe"

// text is AsString for either type of key. A slice starts with the two words of a string.
func text[K []byte | string](key *K) string { return *(*string)(unsafe.Pointer(key)) }

func fillText[K []byte | string](h *Hasher, buf []uint64, keys []K) {
	keys = keys[:len(buf)]
	for i := 0; i < len(keys); i++ {
		if h.Plain() {
			i += fillShort(buf[i:], keys[i:], h.Seed)
		}
		if !h.Keyed && i < len(keys) {
			i += fillMedium(buf[i:], keys[i:], h.Seed, h.IgnoreCase)
		}
		if i < len(keys) {
			buf[i] = h.String(text(&keys[i]))
		}
	}
}

// fillShort hashes keys for as long as they are short, and returns how many that were.
func fillShort[K []byte | string](buf []uint64, keys []K, seed uint64) int {
	keys = keys[:len(buf)]
	for i := range keys {
		key := text(&keys[i])
		if !IsShort(key) {
			return i
		}
		first, last := Ends(key)
		buf[i] = Short(first, last, len(key), seed)
	}
	return len(keys)
}

// lowerCase is the bit that every byte of a word has if it holds only small letters, digits, dots and hyphens.
const lowerCase = 0x2020202020202020

func lower(w uint64) uint64 { return w | upperBits(w)>>2 }

// fillMedium is fillShort for keys of 9 to 32 bytes, as most domains have. It can ignore their case.
func fillMedium[K []byte | string](buf []uint64, keys []K, seed uint64, ignoreCase bool) int {
	keys = keys[:len(buf)]
	var watched uint64
	if ignoreCase {
		watched = lowerCase
	}
	for i := range keys {
		key := text(&keys[i])
		if uint(len(key)-9) >= 24 {
			return i
		}
		first, last := Ends(key)
		if len(key) <= 16 {
			if watched&^(first&last) != 0 {
				first, last = lower(first), lower(last)
			}
			buf[i] = Short(first, last, len(key), seed)
			continue
		}
		second, third := inner(key)
		if watched&^(first&second&third&last) != 0 {
			first, second, third, last = lower(first), lower(second), lower(third), lower(last)
		}
		buf[i] = avalanche(uint64(len(key))*prime1 + FoldProduct(first^(secret0+seed), second^(secret1-seed)) + FoldProduct(third^(secret2+seed), last^(secret3-seed)))
	}
	return len(keys)
}
