package match

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// fields reads a request as the examples write it: a query, and then any body after "| ".
func fields(request string) Fields {
	query, body, _ := strings.Cut(request, "| ")
	return FieldsOf(weburl.RequestKey{Address: "http://site.test/" + query}, []byte(body))
}

func TestExamples(t *testing.T) {
	var examples []struct {
		Name   string
		Stored []struct {
			Request, Answer string
			Nonces          []string
		}
		Asking Asking
		Asks   map[string]string
	}
	text, _ := os.ReadFile("testdata/examples.json")
	if err := json.Unmarshal(text, &examples); err != nil {
		t.Fatal(err)
	}
	for _, e := range examples {
		var candidates []Candidate
		for _, s := range e.Stored {
			candidates = append(candidates, Candidate{fields(s.Request), s.Answer, s.Nonces})
		}
		for request, want := range e.Asks {
			got := ""
			if i := Nearest(fields(request), candidates, e.Asking); i >= 0 {
				got = candidates[i].Content
			}
			if got != want {
				t.Errorf("%s: %q gets %q, want %q", e.Name, request, got, want)
			}
		}
	}
}

func TestNoncesAreKnownByTheirValues(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	request := fmt.Sprintf(
		"?ms=1800000000123&s=1799999990&cb=jQuery12_1800000000124&r=%v&cursor=1700000000000&lat=0.12345678",
		12345679.0/(1<<32),
	)
	if got, want := fields(request).Nonces(now), []string{"?cb", "?ms", "?r", "?s"}; !slices.Equal(got, want) {
		t.Errorf("the nonces are %q, want %q", got, want)
	}
}

func TestEchoesTellNothingApart(t *testing.T) {
	for _, pair := range [][4]string{
		{"?draw=1", `{"draw":1,"rows":[1]}`, "?draw=2", `{"draw":2,"rows":[1]}`},
		{"?f=a.b1", `/**/ typeof a.b1 === 'function' && a.b1([1])`, "?f=a.b2", `/**/ typeof a.b2 === 'function' && ` +
			`a.b2([1])`},
	} {
		a, b := EchoOf(fields(pair[0]), []byte(pair[1])), EchoOf(fields(pair[2]), []byte(pair[3]))
		if string(a.Rest) != string(b.Rest) || !strings.Contains(string(a.Rest), "[1]") {
			t.Errorf("what is left of %s and %s is %s and %s", pair[1], pair[3], a.Rest, b.Rest)
		}
	}
}
