package offline

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"slices"
	"testing"
)

func TestConvertPicture(t *testing.T) {
	source := image.NewNRGBA(image.Rect(0, 0, 2, 1))
	source.SetNRGBA(1, 0, color.NRGBA{R: 12, G: 34, B: 56, A: 255})
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, source)
	asGIF, _ := convertPicture(encoded.Bytes(), "image/gif")
	asPNG, _ := convertPicture(asGIF, "image/png")
	back, err := png.Decode(bytes.NewReader(asPNG))
	if err != nil {
		t.Fatal(err)
	}
	for x := range 2 {
		if got := color.NRGBAModel.Convert(back.At(x, 0)); got != source.At(x, 0) {
			t.Errorf("pixel %d came back from a GIF as %v", x, got)
		}
	}

	asJPEG, _ := convertPicture(asPNG, "image/jpeg")
	const exif = "\xff\xe1\x00\x1eExif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01" +
		"\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00"
	for want, body := range map[string][]byte{
		"":                      asJPEG,
		"its Exif data turn it": slices.Concat(asJPEG[:2], []byte(exif), asJPEG[2:]),
		"it is animated": slices.Concat(encoded.Bytes()[:33],
			[]byte("\x00\x00\x00\x08acTL\x00\x00\x00\x02\x00\x00\x00\x00CRC!"), encoded.Bytes()[33:]),
		"it is too large":      slices.Concat(asGIF[:6], []byte("\xff\xff\xff\xff"), asGIF[10:]),
		"it cannot be decoded": asGIF[:len(asGIF)-8],
	} {
		if got := obstacleToConverting(body); got != want {
			t.Errorf("got the obstacle %q, want %q", got, want)
		}
	}
}
