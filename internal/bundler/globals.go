package main

// Old pages declare a Node or a URL of their own, and new ones bring polyfills. So a script that runs among a page's
// own takes the browser's globals at its start, before the page can replace them.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// private is for a script that takes no globals, since it runs apart from a site's scripts or ends before they begin.
func private(code string) (string, error) {
	return strict(code) + ";\n", nil
}

// natives are the globals that the agent takes. It cannot take all: it reads some that change, such as scrollY, and
// replaces others itself, such as Date.
const natives = "URL,URLSearchParams,Node,Element,ShadowRoot,Event,CustomEvent,MouseEvent,PointerEvent,KeyboardEvent," +
	"Promise,Map,Set,WeakMap,Proxy,Reflect,JSON,Blob,Response,FormData,performance,history,getComputedStyle"

func withNatives(code string) (string, error) {
	return fmt.Sprintf("((%[1]s)=>{%[2]s})(%[1]s);\n", natives, strict(code)), nil
}

// unbound are the free names that the runtime does not take: those that no page can replace, and the parameters of the
// page's bundle.
var unbound = []string{
	"window", "document", "location", "globalThis", "undefined", "arguments", "site", "inherited", "sitekeep",
}

func withAllGlobals(code string) (string, error) {
	program, err := js.Parse(parse.NewInputString(code), js.Options{})
	if err != nil {
		return "", err
	}
	var globals []string
	for _, v := range program.Undeclared {
		name := string(v.Data)
		if v.Uses > 0 && !slices.Contains(unbound, name) {
			globals = append(globals, name)
		}
	}
	slices.Sort(globals)
	return fmt.Sprintf(`(({%s})=>{%s})(globalThis)`, strings.Join(slices.Compact(globals), ","), strict(code)), nil
}

func strict(code string) string { return `(()=>{"use strict";` + code + `})()` }
