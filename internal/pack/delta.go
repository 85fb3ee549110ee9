package pack

import (
	"encoding/binary"
	"hash/maphash"
)

// span is the least that a delta takes from its base at a time.
const span = 16

// Delta says how to make a content from another that is much like it, such as a script from its rewritten form.
//
// It is the content's size, and then steps. A step is three numbers and some bytes: how many bytes it has, and where
// and how many of the base's follow those. The numbers are unsigned varints.
func Delta(base, content []byte) []byte {
	seed := maphash.MakeSeed()
	places := map[uint64]int{}
	for at := len(base)/span*span - span; at >= 0; at -= span { // so that the first place wins
		places[maphash.Bytes(seed, base[at:at+span])] = at
	}
	delta := binary.AppendUvarint(nil, uint64(len(content)))
	step := func(own []byte, from, shared int) {
		for _, n := range []int{len(own), from, shared} {
			delta = binary.AppendUvarint(delta, uint64(n))
		}
		delta = append(delta, own...)
	}
	done := 0
	for at := 0; at+span <= len(content); at++ {
		from, isKnown := places[maphash.Bytes(seed, content[at:at+span])]
		if !isKnown {
			continue
		}
		for at > done && from > 0 && content[at-1] == base[from-1] {
			at, from = at-1, from-1
		}
		shared := 0
		for at+shared < len(content) && from+shared < len(base) && content[at+shared] == base[from+shared] {
			shared++
		}
		step(content[done:at], from, shared)
		done = at + shared
		at = max(at, done-1)
	}
	step(content[done:], 0, 0)
	return delta
}
