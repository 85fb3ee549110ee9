package deliver_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/sitekeep/sitekeep/internal/deliver"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/internal/sitetest/pagetest"
	"github.com/sitekeep/sitekeep/internal/ui"
	"github.com/sitekeep/sitekeep/mirror"
)

func TestSendingFromTheWebPage(t *testing.T) {
	copied := copytest.Of(t, sitetest.Serve(t, sitetest.Files{"/": "Boats"}).URL, mirror.Options{})
	server, err := ui.Listen("127.0.0.1:0", ui.Settings{HistoryFile: filepath.Join(t.TempDir(), "copies.json")})
	copytest.Must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(ctx) })
	defer serving.Wait()
	defer stop()
	pagetest.Visit(t, server.URL(), &pagetest.Relay{}, func(p pagetest.Person) {
		p.Opens(copied.Output)
		for _, kind := range []string{"ftp", "sftp", "s3", "mailto"} {
			address, smtp, files := deliver.StartPlace(t, kind)
			p.Until("$('send').checkVisibility()")
			const typing = "const f = $('send').elements; f.target.value = %q; f.smtp.value = %q; " +
				"f.keyid.value = f.password.value = %q"
			p.Do(typing, address, smtp, deliver.RightSecret)
			p.Clicks("Send")
			p.Sees(" to " + kind + ":")
			if got := fmt.Sprint(files()); !strings.Contains(got, "Boats") {
				t.Errorf("%s has %.200s", kind, got)
			}
		}
	})
}
