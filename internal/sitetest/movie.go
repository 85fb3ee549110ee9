package sitetest

import (
	"encoding/binary"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"
)

// twips is how many of a movie's units make a pixel.
const twips = 20

// Movie returns a Flash movie of 320 by 120 pixels, in which a moon crosses a sky of some colour.
// As it begins, it loads each of some other movies above itself.
func Movie(sky color.RGBA, loads ...string) []byte {
	const frames, rate = 48, 12
	const showFrame, defineShape, background, doAction, place = 1, 2, 9, 12, 26
	body := slices.Concat(rectangle(0, 320, 0, 120), []byte{0, rate, frames, 0})
	body = append(body, tag(background, []byte{sky.R, sky.G, sky.B})...)
	body = append(body, tag(defineShape, moon(16))...)
	for level, name := range loads {
		const getURL = 0x83
		target := fmt.Sprintf("%s\x00_level%d\x00", name, level+1)
		body = append(body, tag(doAction, []byte{getURL, byte(len(target)), 0}, []byte(target), []byte{0})...)
	}
	for frame := range frames {
		placing := []byte{0b101, 1, 0} // moves what is at depth 1
		if frame == 0 {
			placing = []byte{0b110, 1, 0, 1, 0} // puts shape 1 there
		}
		part := float64(frame) / frames
		x, y := 340*part-10, 110-85*math.Sin(math.Pi*part)
		body = append(body, tag(place, placing, packed("0010000"+signed(x)+signed(y)))...)
		body = append(body, tag(showFrame)...)
	}
	body = append(body, tag(0)...)
	return append(binary.LittleEndian.AppendUint32([]byte("FWS\x06"), uint32(8+len(body))), body...)
}

// moon returns shape 1, a pale polygon.
func moon(radius float64) []byte {
	const sides = 24
	corner := func(n int) (x, y float64) {
		sin, cos := math.Sincos(2 * math.Pi * float64(n) / sides)
		return math.Round(radius*cos*twips) / twips, math.Round(radius*sin*twips) / twips
	}
	outline := "000101" + "10000" + signed(radius) + signed(0) + "1" // move there, with the first fill
	for n := range sides {
		fromX, fromY := corner(n)
		toX, toY := corner(n + 1)
		outline += "11" + "1110" + "1" + signed(toX-fromX) + signed(toY-fromY) // a straight edge
	}
	styles := []byte{1, 0, 0xff, 0xff, 0xcc, 0, 0x10} // one plain fill, and no line
	return slices.Concat([]byte{1, 0}, rectangle(-radius, radius, -radius, radius), styles, packed(outline+"000000"))
}

func tag(code uint16, parts ...[]byte) []byte {
	const isLong = 63
	body := slices.Concat(parts...)
	head := binary.LittleEndian.AppendUint16(nil, code<<6|isLong)
	return append(binary.LittleEndian.AppendUint32(head, uint32(len(body))), body...)
}

func rectangle(left, right, top, bottom float64) []byte {
	return packed("10000" + signed(left) + signed(right) + signed(top) + signed(bottom))
}

// signed returns a number of pixels as sixteen binary digits.
func signed(pixels float64) string {
	return fmt.Sprintf("%016b", uint16(int16(math.Round(pixels*twips))))
}

// packed turns binary digits into bytes.
func packed(digits string) (bytes []byte) {
	for eight := range slices.Chunk([]byte(digits), 8) {
		value, _ := strconv.ParseUint(string(eight), 2, 8)
		bytes = append(bytes, byte(value<<(8-len(eight))))
	}
	return bytes
}
