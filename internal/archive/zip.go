package archive

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"path"
	"strings"
)

// maxZippedHAR bounds a HAR file inside a zip file, which is held in memory. Its bodies lie beside it.
const maxZippedHAR = 128 << 20

// addZip takes a WACZ, a WACZ of several WACZs, or Playwright's HAR with its bodies.
func (a *Archive) addZip(ctx context.Context, name string, data *io.SectionReader, packed *zip.Reader) error {
	hasInner := false
	for _, file := range packed.File {
		var err error
		switch inner := name + ": " + file.Name; strings.ToLower(path.Ext(file.Name)) {
		case ".wacz":
			err = a.addInnerWACZ(ctx, inner, data, file)
		case ".har":
			err = a.addZippedHAR(ctx, inner, file, packed)
		default:
			continue
		}
		if err != nil {
			return err
		}
		hasInner = true
	}
	if hasInner {
		return nil
	}
	return a.addWACZ(ctx, name, data, packed)
}

func (a *Archive) addInnerWACZ(ctx context.Context, name string, outer *io.SectionReader, file *zip.File) error {
	offset, err := file.DataOffset()
	if err != nil || file.Method != zip.Store {
		return fmt.Errorf("%s cannot be read in place: unzip the file, and give the folder", name)
	}
	data := io.NewSectionReader(outer, offset, int64(file.CompressedSize64))
	packed, err := zip.NewReader(data, data.Size())
	if packed == nil {
		_ = a.noteDamage(name, 0, err)
		return nil
	}
	return a.addWACZ(ctx, name, data, packed)
}

func (a *Archive) addZippedHAR(ctx context.Context, name string, file *zip.File, packed *zip.Reader) error {
	if file.UncompressedSize64 > maxZippedHAR {
		return fmt.Errorf("%s has more than %d MiB: unzip the file, and give the folder", name, maxZippedHAR>>20)
	}
	opened, err := file.Open()
	if err != nil {
		return a.noteDamage(name, 0, err)
	}
	defer opened.Close()
	text, _ := io.ReadAll(opened) // no more than it says. If it is cut, reading its entries tells
	return a.addHAR(ctx, name, io.NewSectionReader(bytes.NewReader(text), 0, int64(len(text))), packed)
}
