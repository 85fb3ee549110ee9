package crawl

import (
	"strconv"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Document is what a [Loader] is asked to read.
type Document struct {
	*Response
	Content []byte
	Role    Role
	// Explore says how far a browser may go beyond loading the page.
	Explore Exploration
	// Knows, if not nil, says what the site's other pages have shown. The page is then explored only by Orders. Without
	// those it is loaded, and its graph has its offers.
	Knows  func(Fact) bool
	Orders *Orders
	// Graph and Preset are, with Orders or a Path, those that the page has so far.
	Graph  Graph
	Preset *Preset
	// AllowActs is as in [Scope].
	AllowActs []string
	// Path, if not nil, is what a person did on the page. A browser then does that and no exploring.
	Path *Path
	// WrittenPopups counts the popups without an address that are known already, after which new ones are numbered.
	WrittenPopups int
}

// Exploration is how much a browser does to a page.
type Exploration int

// The levels of exploration.
const (
	// ExploreNothing only loads the page.
	ExploreNothing Exploration = iota
	// ExploreGently scrolls and hovers.
	ExploreGently
	// ExploreFully also clicks, chooses and types.
	ExploreFully
)

// Page is what a [Loader] found in a document.
type Page struct {
	URL   string
	Title string
	// Scripted reports whether the document has scripts.
	Scripted bool
	// Fetches reports whether a script in it names fetch or XMLHttpRequest.
	Fetches bool
	// Transformed reports whether it is XML that an XSLT style sheet turns into a page.
	Transformed bool
	// HasMovie reports whether its markup has a Flash movie.
	HasMovie bool
	// Counted are names, relative to the page that uses it, with each of which a numbered series of files may begin.
	Counted []string
	// Links are the addresses that it refers to, whether or not they were requested.
	Links []Link
	// Lines are the pieces of its text between tags.
	Lines []string

	// The rest is known only to a browser.

	// DOM is the page as it was shown, in UTF-8 and without scripts.
	DOM []byte
	// Look is its visible text, script errors and failed requests once it had loaded.
	Look Look
	// Caveats say what was withheld or cut short.
	Caveats []Caveat
	// Language is the browser's, such as "en-US". Seeds is how many sequences of random
	// numbers the page was loaded with, or 0 if they did not decide what it asked for.
	Language string
	Seeds    int
	// Varied says that it was loaded with other random numbers, so that Seeds is more than a precaution.
	Varied bool
	// Loading and Exploring are how long a tab spent on each.
	Loading, Exploring time.Duration
	// Graph is how it was explored.
	Graph Graph
	// Preset is what it was given before its scripts ran.
	Preset Preset
	// SparesFlash is as in [Rendering].
	SparesFlash bool
	// Wall is set if it set cookies and then reloaded.
	Wall *Wall
	// Role is Frame or Popup for a page in Others.
	Role Role
	// Others are the frames and popups, as this page showed them. A popup with no address has no URL.
	Others []*Page
}

// A Preset is what a page finds when it begins to load, in the browser and in the copy alike.
type Preset struct {
	// Cookies and Storage are what answering the site's consent banner left.
	Cookies []string          `json:"cookies,omitempty"`
	Storage map[string]string `json:"storage,omitempty"`
	// Hide has selectors, such as that of a banner which comes again whatever was answered.
	Hide []string `json:"hide,omitempty"`
	// HasFlash says that it has the Flash player.
	HasFlash bool `json:"hasFlash,omitempty"`
}

// Link is an address that a document refers to.
type Link struct {
	URL  string `json:"url"`
	Role Role   `json:"role"`
	// Label is the start of the link's text.
	Label string `json:"label,omitempty"`
	// Act is set where the document shows it to be one, as a confirmation or a form's button does.
	Act acts.Kind `json:"act,omitempty"`
	// Key is set for a request that a browser made.
	Key string `json:"key,omitempty"`
	// Digest is that of the answer which the browser got.
	Digest string `json:"digest,omitempty"`
	// IsTaken marks a picture, film or sound whose content a script took in, as for a texture.
	IsTaken bool `json:"taken,omitempty"`
	// Explored marks what came from our actions, and not from loading the page.
	Explored bool `json:"explored,omitempty"`
	// Recorded marks what came from repeating a person's actions.
	Recorded bool `json:"recorded,omitempty"`
	// NoFollow marks a link that the site advises robots against, or does not show to readers.
	NoFollow bool `json:"-"`
	// Picture is the address of an ImageMap's picture.
	Picture string `json:"-"`
	// PerPage marks a script's string, which is relative to whichever page runs the script. URL is not resolved.
	PerPage bool `json:"-"`
}

// Look is what was observed of a loaded page. Verification observes the copy in the same way, and compares the two.
type Look struct {
	// Text is the visible text of the page and its frames.
	Text string `json:"text,omitempty"`
	// Errors are the uncaught script errors.
	Errors []string `json:"errors,omitempty"`
	// Failed are the addresses of requests that got no good answer.
	Failed []string `json:"failed,omitempty"`
	// Lacked are those among them that a copy had no answer for, and that a plain GET would get.
	Lacked []Link `json:"-"`
	// ScreenReads has the traits of the screen that scripts asked about: "size", "density" and "scheme".
	ScreenReads []string `json:"screenReads,omitempty"`
	// ShowsNoPassword says that it has no password field, or none that can be seen.
	ShowsNoPassword bool `json:"showsNoPassword,omitempty"`
	// Movies counts the Flash movies. Unplayed has the addresses of those that have not begun, or have crashed.
	Movies   int      `json:"movies,omitempty"`
	Unplayed []string `json:"unplayed,omitempty"`
	// BrokenPictures counts the <img> elements that show nothing.
	BrokenPictures int `json:"brokenPictures,omitempty"`
	// WorkersHeard counts the workers that have sent the page a message, and WorkersSilent those that have neither done
	// so nor failed.
	WorkersHeard  int `json:"workersHeard,omitempty"`
	WorkersSilent int `json:"workersSilent,omitempty"`
}

// Rendering is the stored form of a page that a browser showed.
type Rendering struct {
	// Source is the digest of the document that was rendered.
	Source  string      `json:"source"`
	Explore Exploration `json:"explore"`
	// Shares says that it was explored only by orders. See [Policy.Shares].
	Shares bool `json:"shares,omitempty"`
	// Recipe is the [Policy.Recipe] that it was rendered under.
	Recipe string `json:"recipe,omitempty"`
	// Within is Frame or Popup if another page showed it.
	Within Role   `json:"within,omitempty"`
	Title  string `json:"title,omitempty"`
	// Transformed, Language and Seeds are as in [Page]. A transformed document's DOM is HTML.
	Transformed bool   `json:"transformed,omitempty"`
	Language    string `json:"language,omitempty"`
	Seeds       int    `json:"seeds,omitempty"`
	Preset      Preset `json:"preset,omitzero"`
	// SparesFlash says that the page asks for the Flash plugin, and was found to be better off without it.
	SparesFlash bool `json:"sparesFlash,omitempty"`
	// Like is, for a page that store format 2 did not render, the key of a page of its template that was. It then has
	// that page's requests, and no DOM.
	Like string `json:"like,omitempty"`
	// Paths counts the recorded paths of the page that Links and Graph take in.
	Paths int `json:"paths,omitempty"`
	// DOM, Look and Graph are the digests of the DOM, and of the others as JSON. Graph is empty if none was recorded.
	DOM     string   `json:"dom"`
	Look    string   `json:"look"`
	Graph   string   `json:"graph,omitempty"`
	Links   []Link   `json:"links,omitempty"`
	Caveats []Caveat `json:"caveats,omitempty"`
	Epoch
}

// A Wall says that a page set cookies and then asked to be loaded again, as a challenge or a request for consent does.
type Wall struct {
	// Cookies are those that our action set, each like "consent=yes".
	// Those that a page sets by itself are in the jar already.
	Cookies []string
	// ByAction says that it did so only when a control was used, and Agrees that its label says yes.
	ByAction, Agrees bool
}

// WrittenMark is the query parameter in the made-up address of a popup that has none.
const WrittenMark = "written-popup="

// WrittenAddress returns the address that is made up for a page's nth popup without one, counting from 1.
func WrittenAddress(opener string, n int) string {
	opener, separator := weburl.WithoutFragment(opener), "?"
	if strings.Contains(opener, "?") {
		separator = "&"
	}
	return opener + separator + WrittenMark + strconv.Itoa(n)
}
