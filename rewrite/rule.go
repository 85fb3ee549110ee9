package rewrite

import (
	"fmt"
	"regexp"
	"strconv"
)

// Rule says that a script function takes addresses as string arguments.
type Rule struct {
	// Name is the function's name. It also matches a method of that name.
	Name string `json:"name"`
	// Arg is the position of the address, from 1. Zero means every argument.
	Arg int `json:"arg"`
	// Fetch says whether the address is to be copied, or is only a [Mention].
	Fetch bool `json:"fetch"`
}

// defaultRules returns the rules that always apply.
func defaultRules() []Rule {
	return []Rule{{"preloadImages", 0, true}, {"gotoUrl", 2, true}, {"IsURL", 1, false}}
}

var ruleSyntax = regexp.MustCompile(`^\s*(?:[\pL\d_$]+\.)*([\pL_$][\pL\d_$]*)\s*:\s*(\d{1,3})\s*:\s*([01])\s*$`)

// ParseRule reads a rule written as NAME:ARG:FETCH, such as "gotoUrl:2:1".
func ParseRule(text string) (Rule, error) {
	match := ruleSyntax.FindStringSubmatch(text)
	if match == nil {
		return Rule{}, fmt.Errorf("script rule %q is not NAME:ARG:FETCH: give a function's name, "+
			"the position of its address argument (0 for all), and 1 to fetch or 0 not to, as in openPage:1:1", text)
	}
	arg, _ := strconv.Atoi(match[2])
	return Rule{Name: match[1], Arg: arg, Fetch: match[3] == "1"}, nil
}
