package match

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A page may have read its clock this long before a request, and at capture the clock jumps ahead.
const (
	clockBehind = 10 * time.Minute
	clockAhead  = 6 * time.Hour
)

var numbers = regexp.MustCompile(`0\.\d{8,}|\d{10,}`)

// Nonces returns the names of the fields that a page filled from its clock or from Math.random, in a request made at
// some time. That is known and not guessed: the reading is of that very time, and at capture every random number is a
// multiple of 2⁻³².
func (f Fields) Nonces(when time.Time) []string {
	isNonce := func(text string) bool {
		n, _ := strconv.ParseFloat(text, 64)
		if n < 1 {
			return n > 0 && n*(1<<32) == math.Trunc(n*(1<<32))
		}
		from, to := float64(when.Add(-clockBehind).Unix()), float64(when.Add(clockAhead).Unix())
		return from <= n && n <= to || from <= n/1000 && n/1000 <= to
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool {
		return !slices.ContainsFunc(numbers.FindAllString(f[name], -1), isNonce)
	})
}

// Steady returns a text that is the same for requests which differ only in their nonces, as those of a poll do.
func Steady(key weburl.RequestKey, body []byte, when time.Time) string {
	if key.IsPlain() && key.Address == key.Place() {
		return key.Address
	}
	f := FieldsOf(key, body)
	nonces := f.Nonces(when)
	if rest := key.Method + f.text(func(name string) bool { return !slices.Contains(nonces, name) }); rest != "" {
		return key.Place() + " " + rest
	}
	return key.Place()
}
