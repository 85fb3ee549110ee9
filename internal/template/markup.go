package template

import (
	"bytes"
	"hash/maphash"
	"iter"
	"strings"

	"golang.org/x/net/html"
)

// A feature is one thing in a page's markup that a script could go by.
type feature struct {
	sort featureSort
	// name is that of the tag or attribute, or the class or ID itself. value is a script's address or code, or an
	// attribute's value.
	name, value string
}

type featureSort int

const (
	aScriptAddress featureSort = iota
	aScript                    // inline, or a handler
	aTag
	aClass
	anID
	anAttribute // with its value only where that is meant for scripts, as in data-chart="pie"
)

// featuresOf yields a page's features in order, as often as they occur.
func featuresOf(page []byte) iter.Seq[feature] {
	return func(yield func(feature) bool) {
		tokens := html.NewTokenizer(bytes.NewReader(page))
		for inScript, isWanted := false, true; isWanted; {
			switch tokens.Next() {
			case html.ErrorToken:
				return
			case html.TextToken:
				isWanted = !inScript || yield(feature{sort: aScript, value: string(tokens.Raw())})
			case html.StartTagToken, html.SelfClosingTagToken:
				tag, hasMore := tokens.TagName()
				inScript, isWanted = string(tag) == "script", yield(feature{sort: aTag, name: string(tag)})
				for hasMore && isWanted {
					var name, value []byte
					name, value, hasMore = tokens.TagAttr()
					isWanted = yieldAttribute(yield, string(name), value, inScript)
				}
			default:
				inScript = false
			}
		}
	}
}

func yieldAttribute(yield func(feature) bool, name string, value []byte, ofScript bool) bool {
	const scheme = "javascript:"
	start := bytes.TrimSpace(value)
	switch {
	case ofScript && name == "src":
		return yield(feature{sort: aScriptAddress, value: string(value)})
	case name == "id":
		return yield(feature{sort: anID, name: string(value)})
	case name == "class":
		for class := range strings.FieldsSeq(string(value)) {
			if !yield(feature{sort: aClass, name: class}) {
				return false
			}
		}
		return true
	case strings.HasPrefix(name, "on"), bytes.EqualFold(start[:min(len(start), len(scheme))], []byte(scheme)):
		return yield(feature{aScript, name, string(value)})
	case name == "rel",
		name == "role",
		name == "type",
		strings.ContainsAny(name, "-:@") && !strings.HasPrefix(name, "aria-"):
		return yield(feature{anAttribute, name, string(value)})
	}
	return yield(feature{sort: anAttribute, name: name})
}

func (f feature) hash() uint64 { return maphash.Comparable(seed, f) }
