package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/cdproto/target"

	"github.com/sitekeep/sitekeep/internal/version"
)

// ErrNoDisplay is what [Login] and [Record] return on a machine that cannot show a window.
var ErrNoDisplay = errors.New("there is no display to show a browser on; " +
	"sign in with your own browser, export its cookies, and give the file to --cookies")

// A SignIn is what a person's visit has left.
type SignIn struct {
	Cookies []*http.Cookie
	// Pages are the addresses that were seen in the windows, each once and in order.
	Pages []string
}

// Login opens an address in a visible browser with an empty profile, for a person to sign in. It returns
// the cookies once they close the window, or once done is closed. A Domain that starts with a dot
// takes in subdomains. This browser uses the network itself. If path is empty, [Find] is used.
func Login(ctx context.Context, path, address string, done <-chan struct{}) (SignIn, error) {
	// A CDN's clearance cookie holds only for the user agent that earned it.
	v, err := startVisible(path, "--user-agent="+version.UserAgent())
	if err != nil {
		return SignIn{}, err
	}
	defer v.process.stop()
	go v.root.conn.serve(func(*cdproto.Message) {})
	return v.show(ctx, address, done)
}

// CheckDisplay returns [ErrNoDisplay] if no window could be shown.
func CheckDisplay() error {
	if runtime.GOOS != "darwin" && runtime.GOOS != "windows" &&
		os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		return ErrNoDisplay
	}
	return nil
}

// A visible browser is one that a person uses.
type visible struct {
	path    string
	process *process
	root    session
}

// keepSession is the preference "Continue where you left off". Without it, Chrome deletes the cookies of a session as
// its last window closes, before they can be read.
const keepSession = `{"session": {"restore_on_startup": 1}}`

func startVisible(path string, flags ...string) (v visible, err error) {
	if err := CheckDisplay(); err != nil {
		return v, err
	}
	v.path = path
	if path == "" {
		if v.path, err = Find(true); err != nil {
			return v, err
		}
	}
	// With these it outlives its last window, and can still be asked for the cookies.
	flags = append(flags, "--no-startup-window", "--keep-alive-for-test")
	if v.process, err = startProcessWith(v.path, flags, keepSession); err != nil {
		return v, fmt.Errorf("starting %s: %w", v.path, err)
	}
	v.root = session{conn: newConn(v.process.pipe)}
	return v, nil
}

// show opens a window, and returns the cookies once the last window or done is closed.
func (v visible) show(ctx context.Context, address string, done <-chan struct{}) (SignIn, error) {
	params := target.CreateTargetParams{URL: address, NewWindow: new(true)}
	if _, err := cdp.Call(ctx, v.root, target.CreateTarget, params); err != nil {
		const format = "opening a window of %s, which needs a display: %w %s"
		return SignIn{}, fmt.Errorf(format, v.path, err, v.process.output)
	}
	var cookies []*http.Cookie
	var pages []string
	// A browser that the person quits is gone before it can be asked, so it is asked all along.
	for isDone := false; ; {
		latest, err := v.cookies(ctx)
		shown := v.shownPages(ctx)
		for _, page := range shown {
			pages = appendNew(pages, page)
		}
		isOpen := shown != nil
		if err == nil && isOpen {
			cookies = latest
		} else { // a browser that refuses keepSession has just deleted some
			cookies = withLatest(cookies, latest)
		}
		if isDone || !isOpen {
			break
		}
		select {
		case <-time.After(200 * time.Millisecond):
		case <-done:
			isDone = true
		}
	}
	if latest, err := v.cookies(ctx); err == nil { // one may have come between the last reading and the window's end
		cookies = withLatest(cookies, latest)
	}
	return SignIn{cookies, pages}, ctx.Err()
}

func (v visible) shownPages(ctx context.Context) (addresses []string) {
	open, _ := cdp.Call(ctx, v.root, target.GetTargets, target.GetTargetsParams{}) // one that has quit shows none
	for _, info := range open.TargetInfos {
		if info.Type == "page" {
			addresses = append(addresses, info.URL)
		}
	}
	return addresses
}

func (v visible) cookies(ctx context.Context) ([]*http.Cookie, error) {
	jar, err := cdp.Call(ctx, v.root, storage.GetCookies, storage.GetCookiesParams{})
	if err != nil {
		return nil, err
	}
	var cookies []*http.Cookie
	for _, c := range jar.Cookies {
		cookies = append(cookies, &http.Cookie{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path,
			Secure: c.Secure, HttpOnly: c.HTTPOnly, Expires: time.Unix(int64(c.Expires), 0),
		})
	}
	return cookies, nil
}

// withLatest returns the latest cookies, and those earlier ones that they do not replace.
func withLatest(earlier, latest []*http.Cookie) []*http.Cookie {
	earlier = slices.DeleteFunc(earlier, func(old *http.Cookie) bool {
		return slices.ContainsFunc(latest, func(c *http.Cookie) bool {
			return c.Name == old.Name && c.Domain == old.Domain && c.Path == old.Path
		})
	})
	return append(earlier, latest...)
}
