package match

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Fields are the parts of a request that a server may go by: its parameters ("?page"), the fields of
// its body (":user.id"), and for a script's GET its headers ("@" and "@headers").
type Fields map[string]string

var (
	partName = regexp.MustCompile(`(?s); name="([^"]*)".*?\r\n\r\n(.*)\r\n$`)
	// Headers that the browser may send by itself, or that choose a part of an answer and not which.
	untellingHeader = regexp.MustCompile(
		`^(accept(-.*)?|cache-control|content-type|cookie|if-.*|origin|` +
			`pragma|priority|range|referer|sec-.*|user-agent)$`,
	)
)

// FieldsOf takes a request apart. Its body is read as JSON, as a multipart form, or else as pairs such as a=1&b=2.
func FieldsOf(key weburl.RequestKey, body []byte) Fields {
	f := Fields{}
	f.addPairs("?", strings.TrimPrefix(key.Address[len(key.Place()):], "?"))
	if key.Vary != "" {
		f["@"], f["@headers"] = "script", key.Vary
	}
	var value any
	if boundary := weburl.Boundary(body); boundary != "" {
		for part := range strings.SplitSeq(string(body), boundary) {
			if found := partName.FindStringSubmatch(part); found != nil {
				f[":"+found[1]] = found[2]
			}
		}
	} else if json.Unmarshal(body, &value) == nil {
		f.addJSON(":", value)
	} else {
		f.addPairs(":", string(body))
	}
	return f
}

// addPairs gives a part without a name, as in ?1700000000, the empty one.
func (f Fields) addPairs(prefix, pairs string) {
	for pair := range strings.SplitSeq(pairs, "&") {
		name, value, isNamed := strings.Cut(pair, "=")
		if !isNamed {
			name, value = "", pair
		}
		if before, repeats := f[prefix+name]; repeats {
			value = before + "&" + value
		}
		if pair != "" {
			f[prefix+name] = value
		}
	}
}

func (f Fields) addJSON(name string, value any) {
	below := name + "."
	if name == ":" {
		below = name
	}
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			f.addJSON(below+key, inner)
		}
	case []any:
		for i, inner := range value {
			f.addJSON(below+strconv.Itoa(i), inner)
		}
	default:
		f[name] = scalarText(value)
	}
}

// scalarText spells a JSON value as JavaScript's String does.
func scalarText(value any) string {
	if text, isString := value.(string); isString {
		return text
	}
	text, _ := json.Marshal(value)
	return string(text)
}

func (f Fields) text(includes func(name string) bool) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if includes(name) {
			text.WriteString(name + "=" + f[name] + "\n")
		}
	}
	return text.String()
}

// Vary returns the text of the headers by which a server may tell a script's GET from a reader's, or "" if there is
// none. It has the names of the script's own headers, such as X-Requested-With, but not their values, which may be
// secret.
func Vary(header map[string][]string) string {
	var names []string
	var accept string
	for name, values := range header {
		name = strings.ToLower(name)
		if !untellingHeader.MatchString(name) {
			names = append(names, name)
		} else if name == "accept" && !strings.HasPrefix(values[0], "*/*") &&
			!strings.HasPrefix(values[0], "text/html") {
			accept = values[0]
		}
	}
	slices.Sort(names)
	if len(names) == 0 && accept == "" {
		return ""
	}
	return strings.Join(names, ",") + " " + accept
}
