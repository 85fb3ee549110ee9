package offline

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"regexp"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/store"
)

const (
	// A small file can describe a picture that fills the memory.
	maxPixels = 50_000_000
	// GIF and JPEG give each side 16 bits.
	maxSide     = 1<<16 - 1
	jpegQuality = 90
)

// choosePictures gives the pictures that are to be converted their new type, from which their
// names follow. It returns why the others of their format are not converted, by address.
func (s *site) choosePictures(ctx context.Context) (map[string]string, error) {
	notes := map[string]string{}
	for _, r := range s.records {
		format, isPicture := strings.CutPrefix(r.Type, "image/")
		to := s.options.ConvertImages[format]
		if !isPicture || to == "" || !r.hasBody || s.options.Verbatim {
			continue
		}
		entry, err := s.store.Entry(ctx, r.Key)
		if err != nil {
			return nil, err
		}
		response, obstacle := entry.Response.Good(), "it is too large"
		if response.Size <= s.options.MaxParseSize {
			body, err := crawl.ReadBody(ctx, s.store, response.Digest)
			if errors.Is(err, store.ErrDamaged) {
				continue // writing it will say so
			} else if err != nil {
				return nil, err
			}
			obstacle = obstacleToConverting(body)
		}
		if obstacle != "" {
			notes[response.URL] = fmt.Sprintf("not converted to %s, since %s", to, obstacle)
			continue
		}
		r.convertedFrom = r.Type
		r.Type = "image/" + to
		r.Content += to
	}
	return notes, nil
}

// obstacleToConverting says why a picture has to stay as it is, or returns "".
func obstacleToConverting(body []byte) string {
	size, format, err := image.DecodeConfig(bytes.NewReader(body))
	switch {
	case err != nil || size.Width == 0 || size.Height == 0:
		return "it cannot be decoded"
	case max(size.Width, size.Height) > maxSide || int64(size.Width)*int64(size.Height) > maxPixels:
		return "it is too large"
	case format == "gif" && isAnimatedGIF(body), format == "png" && isAnimatedPNG(body):
		return "it is animated"
	case format == "jpeg" && turnedByExif.MatchString(fmt.Sprintf("% x", body[:min(len(body), 4096)])):
		return "its Exif data turn it"
	}
	if _, _, err := image.Decode(bytes.NewReader(body)); err != nil {
		return "it cannot be decoded"
	}
	return ""
}

// turnedByExif matches, in hex and in either byte order, an orientation other than upright, which the decoder ignores.
var turnedByExif = regexp.MustCompile(`01 12 00 03 00 00 00 01 00 0[2-8]|12 01 03 00 01 00 00 00 0[2-8] 00`)

// isAnimatedGIF looks for a second frame. It decodes none, since there may be thousands.
func isAnimatedGIF(b []byte) bool {
	colourTable := func(flags byte) int { return int(flags>>7) * 3 << (flags&7 + 1) }
	sawFrame := false
	for at := 13 + colourTable(b[10]); at+10 < len(b); at++ {
		switch b[at] {
		case '!': // an extension, with its label
			at += 2
		case ',': // a frame, with its place, colours and code size
			if sawFrame {
				return true
			}
			sawFrame = true
			at += 11 + colourTable(b[at+9])
		default:
			return false
		}
		for at < len(b) && b[at] != 0 {
			at += int(b[at]) + 1
		}
	}
	return false
}

func isAnimatedPNG(b []byte) bool {
	for at := int64(8); at+8 <= int64(len(b)); at += 12 + int64(binary.BigEndian.Uint32(b[at:])) {
		if string(b[at+4:at+8]) == "acTL" {
			return true
		}
	}
	return false
}

// convertPicture encodes, as another type, a picture that has no obstacle to converting.
func convertPicture(body []byte, mediaType string) ([]byte, error) {
	size, _, sizeErr := image.DecodeConfig(bytes.NewReader(body))
	picture, _, err := image.Decode(bytes.NewReader(body))
	if err := errors.Join(sizeErr, err); err != nil {
		return nil, err
	}
	whole := image.Rect(0, 0, size.Width, size.Height)
	if picture.Bounds() != whole { // a GIF's frame may cover only part of it
		canvas := image.NewNRGBA(whole)
		draw.Draw(canvas, whole, picture, image.Point{}, draw.Src)
		picture = canvas
	}
	var out bytes.Buffer
	switch mediaType {
	case "image/png":
		err = png.Encode(&out, picture)
	case "image/gif":
		err = gif.Encode(&out, paletted(picture), nil)
	default: // JPEG has no transparency, and its encoder would show black there
		canvas := image.NewRGBA(whole)
		draw.Draw(canvas, whole, image.White, image.Point{}, draw.Src)
		draw.Draw(canvas, whole, picture, image.Point{}, draw.Over)
		err = jpeg.Encode(&out, canvas, &jpeg.Options{Quality: jpegQuality})
	}
	return out.Bytes(), err
}

// paletted returns a picture in GIF's terms: each pixel clear or opaque,
// in its own colours if there are at most 256, and otherwise dithered.
func paletted(picture image.Image) *image.Paletted {
	bounds := picture.Bounds()
	flat := image.NewNRGBA(bounds)
	var colours color.Palette
	seen := map[color.NRGBA]bool{}
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			c := color.NRGBAModel.Convert(picture.At(x, y)).(color.NRGBA)
			if c.A < 0x80 {
				c = color.NRGBA{}
			} else {
				c.A = 0xff
			}
			flat.SetNRGBA(x, y, c)
			if len(colours) <= 256 && !seen[c] {
				seen[c] = true
				colours = append(colours, c)
			}
		}
	}
	if len(colours) > 256 {
		colours = append(color.Palette{color.Transparent}, palette.WebSafe...)
	}
	result := image.NewPaletted(bounds, colours)
	draw.FloydSteinberg.Draw(result, bounds, flat, image.Point{})
	return result
}
