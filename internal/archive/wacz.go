package archive

import (
	"archive/zip"
	"bufio"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unique"

	"github.com/sitekeep/sitekeep/internal/mediatype"
)

// ScriptMethod stands in an index that we write for the method of a record with [ScriptField], so that other readers
// pass it over.
const ScriptMethod = "XHR"

const (
	// maxListSize bounds an index or a list of pages, unpacked.
	maxListSize = 2 << 30
	// leastRecordSize is less than any record takes, so an index that lists more than a file could hold is false.
	leastRecordSize = 100
)

// addWACZ takes the records by the WACZ's own index. A WARC file that the index does not cover is read through.
func (a *Archive) addWACZ(ctx context.Context, name string, data *io.SectionReader, packed *zip.Reader) error {
	volumes := map[string]*volume{}
	var order []*volume
	for _, file := range packed.File {
		offset, err := file.DataOffset()
		if !strings.Contains(strings.ToLower(path.Base(file.Name)), ".warc") || !archiveName.MatchString(file.Name) {
			continue
		} else if err != nil {
			_ = a.noteDamage(name+": "+file.Name, 0, err)
			continue
		}
		v := &volume{
			archive: a,
			name:    name + ": " + file.Name,
			data:    io.NewSectionReader(data, offset, int64(file.CompressedSize64)),
		}
		v.isDeflated = file.Method != zip.Store
		if v.isDeflated && !strings.HasSuffix(file.Name, ".warc") {
			return fmt.Errorf("%s is compressed twice over, which a WACZ must not be: unzip it, and give the folder",
				v.name)
		}
		volumes[path.Base(file.Name)] = v
		order = append(order, v)
	}
	if order == nil {
		return fmt.Errorf("%s: %w: it is a zip file without an archive in it", name, errNoArchive)
	}
	indexed := map[*volume]bool{}
	before := len(a.all)
	for _, file := range packed.File {
		switch folder, base := path.Split(file.Name); {
		case folder == "indexes/" && strings.Contains(base, ".cdx"):
			var found []*memento
			isSound := true
			err := eachLine(ctx, file, func(line string) {
				m, v := indexEntry(line, volumes)
				isSound = isSound && (v != nil || !strings.Contains(line, `"offset"`)) &&
					int64(len(found)+len(a.all)-before) < data.Size()/leastRecordSize
				if v != nil && !v.isDeflated && isSound {
					found = append(found, m)
				}
			})
			if err != nil || !isSound { // the files are read through instead
				continue
			}
			slices.SortStableFunc(found, func(a, b *memento) int { return int(a.time - b.time) })
			for _, m := range found {
				indexed[m.record.(*warcRecord).volume] = a.add(m) || indexed[m.record.(*warcRecord).volume]
			}
		case file.Name == "pages/pages.jsonl":
			_ = eachLine(ctx, file, func(line string) { // without it, the first page is the start
				var page struct{ URL string }
				_ = json.Unmarshal([]byte(line), &page)
				a.listPage(page.URL)
			})
		}
	}
	for _, v := range order {
		if !indexed[v] {
			if _, err := v.index(ctx); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func eachLine(ctx context.Context, file *zip.File, take func(string)) error {
	opened, err := file.Open()
	if err != nil {
		return err
	}
	defer opened.Close()
	var content io.Reader = opened
	if path.Ext(file.Name) == ".gz" {
		if content, err = gzip.NewReader(opened); err != nil {
			return err
		}
	}
	lines := bufio.NewScanner(io.LimitReader(content, maxListSize))
	lines.Buffer(nil, 16<<20)
	for lines.Scan() && ctx.Err() == nil {
		take(lines.Text())
	}
	return lines.Err()
}

// indexEntry reads a line of CDXJ: a sort key, a time, and JSON.
func indexEntry(line string, volumes map[string]*volume) (*memento, *volume) {
	var fields struct {
		URL, Mime, Digest, Filename, Method string
		Status, Offset, Length              json.Number
	}
	brace := strings.Index(line, " {")
	if brace < 0 || json.Unmarshal([]byte(strings.ReplaceAll(line[brace:], `"-"`, "null")), &fields) != nil {
		return nil, nil
	}
	offset, err := fields.Offset.Int64()
	length, _ := fields.Length.Int64()
	status, _ := fields.Status.Int64()
	v := volumes[path.Base(fields.Filename)]
	if v == nil || err != nil {
		return nil, nil
	}
	declared, _ := mediatype.Parse(fields.Mime)
	m := &memento{
		url: fields.URL, method: fields.Method,
		time: timeOf(line[strings.LastIndexByte(line[:brace], ' ')+1 : brace]).Unix(), status: int16(status),
		mediaType: unique.Make(declared).Value(), digest: digestOf(fields.Digest),
		// writers put the request after its answer
		record: &warcRecord{v, position{offset, 0}, &position{offset + length, 0}},
	}
	m.forScript = m.method == ScriptMethod
	if m.forScript {
		m.method = ""
	}
	return m, v
}
