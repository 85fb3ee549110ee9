package match

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// An Echo is what an answer merely repeats of its request. That tells no two answers apart, and replay puts the new
// request's in its place.
type Echo struct {
	// Fields are repeated under their own names at the top of a JSON answer, as "id" is in JSON-RPC.
	Fields []string
	// Callback is the field that names the function which a JSONP answer calls.
	Callback string
	// Rest is the answer without them.
	Rest []byte
}

var (
	functionName = regexp.MustCompile(`^[A-Za-z_$][\w$.]*$`)
	// The call may come after a comment, or a test that the function is there.
	firstCall = regexp.MustCompile(`^(?:[^(]{0,200}[^\w$.(])?([\w$.]+)\s*\(`)
)

// EchoOf finds what an answer repeats of a request's fields.
func EchoOf(f Fields, body []byte) Echo {
	echo := Echo{Rest: body}
	var object map[string]any
	if json.Unmarshal(body, &object) == nil {
		for _, name := range slices.Sorted(maps.Keys(f)) {
			if value, has := object[name[1:]]; has && scalarText(value) == f[name] {
				echo.Fields = append(echo.Fields, name)
				delete(object, name[1:])
			}
		}
		echo.Rest, _ = json.Marshal(object)
		return echo
	}
	call := firstCall.FindSubmatch(body[:min(len(body), 500)])
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if value := weburl.Unescape(f[name]); call != nil && value == string(call[1]) &&
			functionName.MatchString(value) {
			return Echo{Callback: name, Rest: bytes.ReplaceAll(body, call[1], nil)}
		}
	}
	return echo
}
