// Package replay is what runs in a copy, and the form of all that it reads.
//
// The runtime, in runtime/, makes a page's scripts believe that they are on the live site. On file:// a page can read
// other files only as scripts, so its tables and the bodies that scripts ask for are written as scripts too. The
// package does no I/O.
package replay

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/sitekeep/sitekeep/internal/layout"
)

var (
	//go:embed bundle/page.js
	pageRuntime string
	//go:embed runtime/history.html
	historyPage string
	// Forward is the script of a page that leads on to the address in its element's data-to, with its own query and
	// fragment.
	//
	//go:embed bundle/forward.js
	Forward string
	// Streams is the script that turns WebSocket and EventSource into requests, so that their first messages can be
	// stored. The runtime has it too: capture and replay make the same requests.
	//
	//go:embed bundle/streams.js
	Streams string
)

// The runtime's files within the copy. Their names suit every naming scheme.
const (
	scriptPath  = layout.Offline + "/script.js"
	historyPath = layout.Offline + "/history.htm"
	// Missing is the folder, which does not exist, that references to what could not be had point into.
	Missing = layout.Offline + "/missing/"
)

// asciiJSON returns JSON that means the same in a page of any charset, and inside a script element.
func asciiJSON(value any) string {
	encoded, _ := json.Marshal(value)
	var out strings.Builder
	for _, r := range string(encoded) {
		if r < 0x7f {
			out.WriteByte(byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
