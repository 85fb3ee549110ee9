// Package pagescript joins script files that are to run inside a site's pages.
package pagescript

import (
	"io/fs"
	"strings"
)

// natives are the globals that our scripts use after a page's own have run. Old pages declare a
// Node or a URL of their own, and new ones bring polyfills, so we hold on to the browser's.
const natives = "URL, URLSearchParams, Node, Element, ShadowRoot, Event, CustomEvent, MouseEvent, PointerEvent, KeyboardEvent, " +
	"Promise, Map, Set, WeakMap, Proxy, Reflect, JSON, Blob, Response, FormData, performance, history, getComputedStyle"

// Join returns the named files of a folder, and then ending, as one function that is called at once. Their top-level names stay private.
func Join(files fs.FS, folder string, names []string, ending string) string {
	var source strings.Builder
	source.WriteString("((" + natives + ") => {\n'use strict';\n")
	for _, name := range names {
		text, _ := fs.ReadFile(files, folder+"/"+name+".js") // they are embedded
		source.Write(text)
	}
	return source.String() + ending + "})(" + natives + ");\n"
}
