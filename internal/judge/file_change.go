package judge

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	_ "image/gif" // for the size of a picture
	_ "image/jpeg"
	_ "image/png"
	"net/http"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
)

// A file is an answer that is not read as a page.
type file struct {
	*crawl.Response
	// start is its body, or the first [maxRead] bytes.
	start []byte
}

// sniffed goes by the content, since a server may send an error page with the type that the address suggests.
func (f file) sniffed() string {
	mediaType, _ := mediatype.Parse(http.DetectContentType(f.start))
	return mediaType
}

func (f file) isPage() bool {
	return mediatype.IsPage(f.Type) || f.sniffed() == mediatype.HTML && !strings.Contains(f.Type, "xml")
}

func (f file) isText() bool { return strings.HasPrefix(f.sniffed(), "text/") }

func (f file) isEmpty() bool { return len(bytes.TrimSpace(f.start)) == 0 }

// pixels returns the size of a picture, or -1 if it is none that can be read.
func (f file) pixels() int {
	config, _, err := image.DecodeConfig(bytes.NewReader(f.start))
	if err != nil {
		return -1
	}
	return config.Width * config.Height
}

// lines returns what the file says, if it is text.
func (f file) lines() []line {
	switch {
	case f.isPage():
		source := f.Source(nil)
		source.ContentType = mediatype.HTML
		return parseContent(f.start, source).lines
	case f.isText():
		return plainContent(f.start).lines
	}
	return nil
}

// harmToFile returns what is wrong with a file that has replaced another, or "".
func harmToFile(before, now file) Harm {
	switch {
	case before.isEmpty():
		return ""
	case now.isEmpty(), before.pixels() > 1 && now.pixels() == 1:
		return Emptied
	case now.isPage() && !before.isPage():
		return WrongType
	case !before.isText() && now.isText() && now.Type != mediatype.SVG:
		return WrongType
	case !before.isText() || now.Size > maxRead:
		return ""
	}
	if was, isData := fieldsOf(before.start); isData {
		return harmToData(was, now)
	}
	c := comparePages(plainContent(before.start), plainContent(now.start), nil)
	if c.lostMost() && c.gained <= longestNotice && gainedNoticeWord(textOf(c.own), textOf(c.added)) {
		return Notice
	}
	return ""
}

// fields are the values in a piece of JSON by their paths, such as ".boats[].name". Empty values are left out.
type fields map[string][]string

func fieldsOf(text []byte) (_ fields, isData bool) {
	var value any
	if json.Unmarshal(text, &value) != nil {
		return nil, false
	}
	found := fields{}
	found.add("", value)
	return found, true
}

func (f fields) add(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			f.add(path+"."+name, member)
		}
	case []any:
		for _, item := range value {
			f.add(path+"[]", item)
		}
	case nil:
	default:
		if text := fmt.Sprint(value); text != "" && text != "false" { // as in "error": false
			f[path] = append(f[path], text)
		}
	}
}

func (f fields) lines() (lines []line) {
	for path, values := range f {
		for _, value := range values {
			lines = append(lines, line{text: path + " " + value})
		}
	}
	return lines
}

// harmToData judges an app's data. A list that is now empty is honest, and {"error": "…"} in its place is not.
func harmToData(before fields, answer file) Harm {
	now, isData := fieldsOf(answer.start)
	if !isData {
		return WrongType
	}
	keptFields := 0
	for path := range before {
		if now[path] != nil {
			keptFields++
		}
	}
	c := comparePages(content{lines: before.lines()}, content{lines: now.lines()}, nil)
	hasLostFields := 2*keptFields <= len(before)
	hasShrunk := 3*c.gained < c.lost
	saysError := c.gained <= longestNotice && gainedNoticeWord(textOf(c.before.lines), textOf(c.now.lines))
	switch {
	case saysError && (hasLostFields || hasShrunk):
		return Notice
	case keptFields == 0 && hasShrunk && !bytes.Contains(answer.start, []byte("[]")):
		return Emptied
	}
	return ""
}
