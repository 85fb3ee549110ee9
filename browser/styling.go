package browser

// This file reads how a page is styled, for a snapshot to say which property has changed.

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/domsnapshot"

	"github.com/sitekeep/sitekeep/internal/photo"
)

// A text is given the properties that it inherits, and an element those of its box. So a link's colour is said of its
// words, and not of each box that they lie in.
var (
	textProperties = []string{
		"color", "font-family", "font-size", "font-weight", "font-style", "line-height", "letter-spacing",
		"text-decoration-line", "text-transform", "text-align",
	}
	boxProperties = []string{
		"background-color", "background-image", "border-top", "border-right", "border-bottom", "border-left",
		"border-radius", "box-shadow", "opacity", "padding", "margin-top", "margin-bottom", "gap", "fill", "stroke",
	}
)

func (w *Window) styling() (photo.Styling, error) {
	params := domsnapshot.CaptureSnapshotParams{ComputedStyles: slices.Concat(textProperties, boxProperties)}
	snapshot, err := command(w, domsnapshot.CaptureSnapshot, params)
	if err != nil {
		return photo.Styling{}, err
	}
	reader := styleReader{CaptureSnapshotResult: snapshot, known: map[string]int{}}
	reader.read(0, 0, 0)
	return reader.styling, nil
}

// A styleReader reads Chrome's tables, in which each string is an index.
type styleReader struct {
	domsnapshot.CaptureSnapshotResult
	styling photo.Styling
	known   map[string]int // the index of each style
}

// read adds the parts of a document whose corner is at x and y, and those of its frames.
func (r *styleReader) read(index int64, x, y float64) {
	document := r.Documents[index]
	frames := document.Nodes.ContentDocumentIndex
	for i, node := range document.Layout.NodeIndex {
		bounds, values := document.Layout.Bounds[i], document.Layout.Styles[i]
		if bounds[2] == 0 || bounds[3] == 0 || len(values) == 0 {
			continue
		}
		var part photo.Part
		for side, length := range []float64{x + bounds[0], y + bounds[1], bounds[2], bounds[3]} {
			part.Box[side] = int(math.Round(length))
		}
		if r.text(int64(document.Layout.Text[i])) == "" {
			part.Element = r.nameOf(document.Nodes, node)
			part.Style = r.styleOf(boxProperties, values[len(textProperties):])
		} else {
			part.Element = r.nameOf(document.Nodes, document.Nodes.ParentIndex[node]) + " text"
			part.Style = r.styleOf(textProperties, values[:len(textProperties)])
		}
		r.styling.Parts = append(r.styling.Parts, part)
		if at := slices.Index(frames.Index, node); at >= 0 {
			r.read(frames.Value[at], x+bounds[0], y+bounds[1])
		}
	}
}

func (r *styleReader) text(index int64) string {
	if index < 0 {
		return ""
	}
	return r.Strings[index]
}

// plainClass leaves out the classes that libraries number, such as "css-1x2y3z".
var plainClass = regexp.MustCompile(`^[A-Za-z][A-Za-z_-]*( |$)`)

func (r *styleReader) nameOf(nodes *domsnapshot.NodeTreeSnapshot, node int64) string {
	name := strings.ToLower(r.text(int64(nodes.NodeName[node])))
	for attribute := range slices.Chunk(nodes.Attributes[node], 2) {
		if r.text(attribute[0]) == "class" {
			name += "." + strings.TrimSpace(plainClass.FindString(r.text(attribute[1])))
		}
	}
	return strings.TrimSuffix(name, ".")
}

func (r *styleReader) styleOf(properties []string, values []int64) int {
	key := fmt.Sprint(values)
	index, isKnown := r.known[key]
	if !isKnown {
		style := photo.Style{}
		for i, property := range properties {
			style[property] = plainValue(r.text(values[i]))
		}
		index = len(r.styling.Styles)
		r.known[key] = index
		r.styling.Styles = append(r.styling.Styles, style)
	}
	return index
}

var (
	opaqueColour = regexp.MustCompile(`rgb\((\d+), (\d+), (\d+)\)`)
	quotedURL    = regexp.MustCompile(`url\(".*?"\)`)
)

// plainValue writes a value as a style sheet would. An address is left out, since it may have a port of chance.
func plainValue(value string) string {
	if strings.HasPrefix(value, "0px none") { // a border that is not there still has the colour of the text
		return "none"
	}
	value = quotedURL.ReplaceAllString(value, "url(…)")
	return opaqueColour.ReplaceAllStringFunc(value, func(colour string) string {
		hex := "#"
		for _, digits := range opaqueColour.FindStringSubmatch(colour)[1:] {
			level, _ := strconv.Atoi(digits)
			hex += fmt.Sprintf("%02x", level)
		}
		return hex
	})
}
