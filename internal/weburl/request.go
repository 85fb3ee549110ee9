package weburl

import (
	"fmt"
	"regexp"
	"strings"
)

// A RequestKey identifies a request in a ledger. Its text form is the address alone for a plain GET, and
// otherwise also has the method and a digest, as in "https://example.com/rpc POST 811c9dc5".
type RequestKey struct {
	// Address is the [Key] of the request's address.
	Address string
	// Method is empty for GET.
	Method string
	// Body is the digest of the body of a request other than GET.
	Body string
	// Vary is the digest of the headers by which a script's GET differs from a reader's, or empty.
	Vary string
}

// varied stands in the method's place in the text of a key that has Vary.
const varied = "XHR"

// NewRequestKey returns the key of a request. The method may be empty for GET.
func NewRequestKey(method, address string, body []byte) RequestKey {
	if method == "" || method == "GET" {
		return RequestKey{Address: Key(address)}
	}
	return RequestKey{
		Address: Key(address),
		Method:  method,
		Body:    Digest(strings.ReplaceAll(string(body), Boundary(body), "")),
	}
}

var boundaryLine = regexp.MustCompile(`^(--[^\r\n]+)\r\n`)

// Boundary returns the line that separates the parts of a multipart body, which the browser chooses at random, or "".
func Boundary(body []byte) string {
	if found := boundaryLine.FindSubmatch(body); found != nil {
		return string(found[1])
	}
	return ""
}

// VaryingBy returns the key of a GET whose answer may depend on some headers, given as text.
func (k RequestKey) VaryingBy(headers string) RequestKey {
	k.Vary = Digest(headers)
	return k
}

// Digest returns the [Hash] of a text in hex.
func Digest(text string) string { return fmt.Sprintf("%08x", Hash(text)) }

// ParseRequestKey is the inverse of [RequestKey.String].
func ParseRequestKey(text string) RequestKey {
	address, rest, _ := strings.Cut(text, " ")
	method, sum, _ := strings.Cut(rest, " ")
	if method == varied {
		return RequestKey{Address: address, Vary: sum}
	}
	return RequestKey{Address: address, Method: method, Body: sum}
}

func (k RequestKey) String() string {
	switch {
	case k.Method != "":
		return k.Address + " " + k.Method + " " + k.Body
	case k.Vary != "":
		return k.Address + " " + varied + " " + k.Vary
	}
	return k.Address
}

// IsPlain reports whether the request is a GET as a link would make it. Only a page's script can make any other.
func (k RequestKey) IsPlain() bool { return k.Method == "" && k.Vary == "" }

// Place returns the address without its query.
func (k RequestKey) Place() string {
	place, _, _ := strings.Cut(k.Address, "?")
	return place
}
