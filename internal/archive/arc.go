package archive

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"time"
)

// arcLine has an address, the server's own, a time, a type and at the end a length. Version 2 has more before that.
var arcLine = regexp.MustCompile(`^([a-z]+:.*?) \S+ (\d{12,14}) (\S+) (?:.* )?(\d{1,18})\r?\n$`)

// readARCRecord reads a record of the format that came before WARC, as if it were one of those.
func readARCRecord(r *bufio.Reader) (rawRecord, error) {
	line, _ := r.ReadSlice('\n')
	found := arcLine.FindStringSubmatch(string(line))
	if found == nil {
		return rawRecord{}, errors.New("no record begins there")
	}
	fields := http.Header{}
	fields.Set("WARC-Type", "response")
	fields.Set("WARC-Target-URI", found[1])
	fields.Set("WARC-Date", timeOf(found[2]).Format(time.RFC3339))
	fields.Set("Content-Type", found[3])
	length, _ := strconv.ParseInt(found[4], 10, 64)
	return rawRecord{fields: fields, block: &io.LimitedReader{R: r, N: length}}, nil
}
