package browser_test

import (
	"fmt"
	"testing"

	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

// The browser draws a frame only when a page needs one. Each has a page of its own, so that none gets another's frame.
func TestWhatWaitsForAFrameIsLoaded(t *testing.T) {
	const observer = `<p id=x>x</p><script>new IntersectionObserver(() => load(%d)).observe($('x'))</script>`
	site := sitetest.Files{
		"/frame": copytest.Head + fmt.Sprintf(observer, 7),
		"/popup": copytest.Head + fmt.Sprintf(observer, 8),
		"/lazy":  copytest.Head + `<script>load(9)</script>`,
	}
	home := ""
	for i, markup := range []string{
		fmt.Sprintf(observer, 1),
		`<p id=x>x</p><script>new ResizeObserver(() => $('x').offsetWidth === 50 && load(2)).observe($('x'));
			setTimeout(() => { $('x').style.width = '50px' }, 900)</script>`,
		`<script>Object.assign(new Image(), { src: pic(100) }).decode().then(() => load(3))</script>`,
		`<script>onload = () => document.startViewTransition(() => load(4))</script>`,
		`<img loading=lazy src=/pics/101.png onload="load(5)">`,
		`<style>@keyframes in { from { opacity: 0 } }</style><p style="animation: in 9s" onanimationend="load(6)">x`,
		`<iframe src=/frame></iframe>`,
		`<script>open('/pop' + 'up')</script>`,
		`<iframe loading=lazy src=/lazy onload="load(10)"></iframe>`,
		`<img id=x loading=lazy hidden><button onclick="$('x').hidden = false; $('x').src = pic(11)">Show</button>`,
		`<p id=x></p><script>$('x').attachShadow({ mode: 'open' }).innerHTML = '` +
			`<img loading=lazy src=/pics/102.png onload="load(12)">'</script>`,
	} {
		site[fmt.Sprint("/page", i)], home = copytest.Head+markup, home+fmt.Sprintf("<a href=/page%d>page</a>", i)
	}
	site["/"] = home
	server := sitetest.Serve(t, site)
	copytest.WantVerdict(t, copytest.Of(t, server.URL, mirror.Options{}), report.Complete)
	for n := 1; n <= 12; n++ {
		copytest.WantCounts(t, server, 1, "/"+copytest.Picture(n))
	}
}

func TestOwnScriptGetsFrames(t *testing.T) {
	server := sitetest.Serve(t, sitetest.Files{"/": copytest.Head + "<p>x"})
	script := `await new Promise((seen) => new IntersectionObserver(seen).observe(document.body)); load(1)`
	r := copytest.Of(t, server.URL, mirror.Options{Browser: mirror.Browser{Script: script}, Verify: "none"})
	copytest.WantListed(t, "notes", r.Notes)
	copytest.WantCounts(t, server, 1, "/"+copytest.Picture(1))
}
