package export

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// indexLine returns the line of a WACZ's index that finds an answer.
func indexLine(a archived) string {
	r := a.response
	fields := map[string]string{
		"url":      r.URL,
		"mime":     r.Type,
		"status":   strconv.Itoa(max(r.Status, 200)),
		"digest":   "sha256:" + payloadDigest(r),
		"filename": waczArchive,
		"offset":   strconv.FormatInt(a.offset, 10),
		"length":   strconv.FormatInt(a.length, 10),
	}
	address := weburl.Split(r.URL)
	if r.Method != "" { // readers look a request up as a GET, with its method and body in the query
		fields["method"], fields["requestBody"] = r.Method, bodyAsQuery(r.RequestType, r.RequestBody)
		if address.Query == "" {
			address.Query = "?"
		} else {
			address.Query += "&"
		}
		address.Query += "__wb_method=" + r.Method + "&" + fields["requestBody"]
	}
	return sortKey(address) + " " + r.Time.UTC().Format("20060102150405") + " " + store.Encode(fields)
}

var (
	wwwLabel   = regexp.MustCompile(`^www\d*\.`)
	breaksLine = regexp.MustCompile(`[^!-~]+`)
)

// sortKey returns an address as an index orders it: in lower case, with no scheme or www, the host reversed and the
// query sorted.
func sortKey(address weburl.Parts) string {
	host, port := address.Host, ""
	if i := strings.LastIndexByte(host, ':'); i > strings.LastIndexByte(host, ']') {
		host, port = host[:i], host[i:]
	}
	labels := strings.Split(wwwLabel.ReplaceAllString(host, ""), ".")
	slices.Reverse(labels)
	key := strings.Join(labels, ",") + port + ")" + address.Path
	if len(address.Query) > 1 {
		escaped := breaksLine.ReplaceAllStringFunc(address.Query[1:], url.PathEscape)
		parameters := strings.Split(strings.ToLower(escaped), "&")
		slices.Sort(parameters)
		key += "?" + strings.Join(parameters, "&")
	}
	return strings.ToLower(key)
}

// bodyAsQuery returns the query that stands for a request's body in ReplayWeb.page.
func bodyAsQuery(contentType string, body []byte) string {
	mediaType, parameters, _ := mime.ParseMediaType(contentType)
	q := query{counts: map[string]int{}}
	switch mediaType {
	case "application/x-www-form-urlencoded":
		return string(body)
	case "application/json", "text/plain":
		if !json.Valid(body) {
			return bodyAsQuery("", body)
		}
		q.addJSON(json.NewDecoder(bytes.NewReader(body)), "")
	case "multipart/form-data":
		form := multipart.NewReader(bytes.NewReader(body), parameters["boundary"])
		for part, err := form.NextPart(); err == nil; part, err = form.NextPart() {
			if value, err := io.ReadAll(part); err == nil && part.FileName() == "" {
				q.add(part.FormName(), string(value))
			}
		}
	default:
		return "__wb_post_data=" + base64.StdEncoding.EncodeToString(body)
	}
	return strings.Join(q.pairs, "&")
}

// A query keeps its parameters in order, and numbers a name from its second use.
type query struct {
	pairs  []string
	counts map[string]int
}

func (q *query) add(name, value string) {
	q.counts[name]++
	if q.counts[name] > 1 {
		name = fmt.Sprintf("%s.%d_", name, q.counts[name])
	}
	asBrowsers := strings.NewReplacer("%2A", "*", "~", "%7E")
	q.pairs = append(q.pairs, asBrowsers.Replace(url.QueryEscape(name)+"="+url.QueryEscape(value)))
}

// addJSON adds each leaf of the next value, which must be valid, under the nearest name above it.
func (q *query) addJSON(decoder *json.Decoder, name string) {
	switch token, _ := decoder.Token(); token {
	case json.Delim('{'), json.Delim('['):
		for decoder.More() {
			if token == json.Delim('{') {
				key, _ := decoder.Token()
				name = fmt.Sprint(key)
			}
			q.addJSON(decoder, name)
		}
		_, _ = decoder.Token()
	case nil:
		q.add(name, "null")
	case "":
	default:
		if number, ok := token.(float64); ok { // as JavaScript writes it: 1.0 is 1
			written, _ := json.Marshal(number)
			token = string(written)
		}
		q.add(name, fmt.Sprint(token))
	}
}
