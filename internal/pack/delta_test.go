package pack

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
)

func patched(base, delta []byte) (content []byte) {
	steps := bytes.NewBuffer(delta)
	number := func() int {
		n, _ := binary.ReadUvarint(steps)
		return int(n)
	}
	for size := number(); len(content) < size; {
		own, from, shared := number(), number(), number()
		content = slices.Concat(content, steps.Next(own), base[from:from+shared])
	}
	return content
}

func TestADeltaIsSmallAndGivesTheContent(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	text := func(most int) (letters []byte) {
		for range random.IntN(most) {
			letters = append(letters, "abcd"[random.IntN(4)])
		}
		return letters
	}
	for range 300 {
		var base, content []byte
		edits := random.IntN(6)
		for range edits {
			shared := text(2000)
			base, content = slices.Concat(base, text(9), shared), slices.Concat(content, text(9), shared)
		}
		if delta := Delta(base, content); !bytes.Equal(patched(base, delta), content) || len(delta) > 8+50*edits {
			t.Fatalf("%d bytes for %d edits from %q to %q", len(delta), edits, base, content)
		}
	}
}
