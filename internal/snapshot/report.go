package snapshot

import (
	"bytes"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"os"
)

//go:embed report/page.html report/report.css report/report.js
var reportFiles embed.FS

var reportPage = template.Must(template.ParseFS(reportFiles, "report/page.html"))

// A report has to open from a CI artifact. Past half of maxReportSize its entries have only their close-ups, and past
// all of it no pictures.
const maxReportSize = 16 << 20

// A reportItem is an entry with its pictures.
type reportItem struct {
	Entry
	Before, After *figure
	Difference    template.URL
	CloseUps      []closeUp
}

// A figure is a picture with its regions marked.
type figure struct {
	Source template.URL
	Marks  []mark
}

type mark struct {
	Kind  Kind
	Style template.CSS
}

// A closeUp shows one region at its true size, which a long page side by side does not.
type closeUp struct {
	Kind          Kind
	Before, After template.URL
}

const maxCloseUps, closeUpMargin, maxCloseUpHeight = 6, 40, 300

// An inliner turns pictures into addresses, and counts their size.
type inliner struct{ size int }

func (n *inliner) bytes(content []byte) template.URL {
	n.size += len(content)
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(content))
}

func (n *inliner) picture(picture image.Image) template.URL {
	var encoded bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, picture) // an empty one is left out
	return n.bytes(encoded.Bytes())
}

func itemOf(e Entry, inline *inliner) reportItem {
	item := reportItem{Entry: e}
	showsWhole := inline.size < maxReportSize/2
	read := func(p *Picture, box func(Region) Box) (*figure, *image.RGBA) {
		if p == nil {
			return nil, nil
		}
		content, _ := os.ReadFile(p.path())
		picture, err := decode(content)
		if err != nil || !showsWhole {
			return nil, picture
		}
		f := &figure{Source: inline.bytes(content)}
		width, height := float64(picture.Rect.Dx())/100, float64(picture.Rect.Dy())/100
		for _, r := range e.Regions {
			b := box(r)
			style := fmt.Sprintf("left:%.3f%%;top:%.3f%%;width:%.3f%%;height:%.3f%%",
				float64(b[0])/width, float64(b[1])/height, float64(b[2])/width, float64(b[3])/height)
			f.Marks = append(f.Marks, mark{r.Kind, template.CSS(style)})
		}
		return f, picture
	}
	var before, after *image.RGBA
	item.Before, before = read(e.was, func(r Region) Box { return r.Before })
	item.After, after = read(e.is, func(r Region) Box { return r.After })
	if before == nil || after == nil {
		return item
	}
	if showsWhole {
		item.Difference = inline.picture(highlighted(before, after, e.Regions))
	}
	for _, r := range e.Regions[:min(len(e.Regions), maxCloseUps)] {
		around := func(picture *image.RGBA, box Box) template.URL {
			box[3] = min(box[3], maxCloseUpHeight)
			area := box.Bounds().Inset(-closeUpMargin)
			area.Min.X, area.Max.X = area.Min.X-4*closeUpMargin, area.Max.X+4*closeUpMargin
			return inline.picture(picture.SubImage(area))
		}
		item.CloseUps = append(item.CloseUps, closeUp{r.Kind, around(before, r.Before), around(after, r.After)})
	}
	return item
}

// highlighted returns the new picture faded. What was inserted is green, and what was removed or changed is red.
func highlighted(before, after *image.RGBA, regions []Region) image.Image {
	out := image.NewRGBA(after.Rect)
	wash := func(area image.Rectangle, c color.NRGBA) {
		draw.Draw(out, area, image.NewUniform(c), image.Point{}, draw.Over)
	}
	copy(out.Pix, after.Pix)
	wash(out.Rect, color.NRGBA{255, 255, 255, 170})
	red := color.NRGBA{220, 30, 30, 255}
	for _, r := range regions {
		switch area := r.After.Bounds().Intersect(out.Rect); r.Kind {
		case Inserted:
			wash(area, color.NRGBA{20, 170, 70, 90})
		case Removed:
			wash(area.Inset(-1), red)
		default:
			for y := area.Min.Y; y < area.Max.Y; y++ {
				was := rowOf(before, min(y-r.After[1]+r.Before[1], before.Rect.Dy()-1))
				for x := area.Min.X; x < area.Max.X; x++ {
					if differs(was, rowOf(after, y), x) {
						out.Set(x, y, red)
					}
				}
			}
		}
	}
	return out
}

// WriteHTML writes the report as one self-contained page.
func (c *Comparison) WriteHTML(w io.Writer) error {
	var items []reportItem
	var inline inliner
	for _, e := range c.Entries() {
		if inline.size < maxReportSize {
			items = append(items, itemOf(e, &inline))
		} else {
			items = append(items, reportItem{Entry: e})
		}
	}
	style, _ := reportFiles.ReadFile("report/report.css")
	script, _ := reportFiles.ReadFile("report/report.js")
	return reportPage.Execute(w, map[string]any{
		"Comparison": c,
		"Items":      items,
		"Style":      template.CSS(style),
		"Script":     template.JS(script),
	})
}
