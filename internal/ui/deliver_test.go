package ui

import (
	"errors"
	"testing"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

func TestThePasswordIsNeverTheKeyID(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "from the environment")
	for typed, want := range map[string]string{"": "from the environment", "typed": "typed"} {
		if got, err := (sendForm{KeyID: typed, Password: "sesame"}).secret("AWS_ACCESS_KEY_ID", ""); got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestDeliveringAnUnfinishedCopy(t *testing.T) {
	t.Chdir(t.TempDir())
	site := sitetest.Serve(
		t,
		sitetest.Files{"/": "<a href=a.html>a</a><a href=b.html>b</a>", "/a.html": "a", "/b.html": "b"},
	)
	s := &desk{lifetime: t.Context(), copies: copyList{"copies.json"}}
	s.options = mirror.Options{
		URLs:     []string{site.URL},
		Output:   "copy",
		MaxPages: 1,
		Browser:  mirror.Browser{Mode: "never"},
	}
	again := func() error {
		_, err := s.again(t.Context(), againRequest{})
		return err
	}
	if err := again(); err != nil {
		t.Fatal(err)
	}
	s.wait()

	if result, err := s.send(t.Context(), sendForm{Target: "bob@example.com"}); err != nil || !result.(outcome).Failed {
		t.Error("an address was taken for a folder")
	}
	if result, err := s.export(t.Context(), exportForm{Format: "zip", Output: "copy.zip"}); err != nil ||
		!result.(outcome).Partial {
		t.Errorf("the export gave %+v, %v", result, err)
	}
	_, release, _ := s.hold()
	if err := again(); !errors.Is(err, errDelivering) {
		t.Errorf("a run during an export gave %v", err)
	}
	release()

	s.options.Network.CookieFile = "absent.txt"
	_ = again()
	s.wait()
	if s.err == nil || s.report == nil {
		t.Errorf("a failed update left %v and the report %v", s.err, s.report)
	}
}
