package crawl

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/internal/match"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// Response is a server's answer, or our failure to get one. It holds no credential.
type Response struct {
	URL         string      `json:"url"`
	Method      string      `json:"method,omitempty"`
	RequestType string      `json:"requestType,omitempty"`
	RequestBody []byte      `json:"requestBody,omitempty"`
	Status      int         `json:"status,omitempty"`
	Header      http.Header `json:"header,omitempty"`
	Time        time.Time   `json:"time"`
	// Type is the canonical media type, sniffed if the server gave none.
	Type string `json:"type,omitempty"`
	// Digest is the SHA-256 of the decoded body, in hex. Only a good answer has one.
	Digest string `json:"digest,omitempty"`
	Size   int64  `json:"size,omitempty"`
	// Location is the absolute target of a redirect.
	Location   string   `json:"location,omitempty"`
	SetsCookie bool     `json:"setsCookie,omitempty"`
	Failure    *Failure `json:"failure,omitempty"`
	// Cookies are those that it set for scripts to read, each like "region=north". A run that is signed in has them in
	// its [Session].
	Cookies []string `json:"cookies,omitempty"`
	// MaySwitch marks a redirect back to a known page, in a session that could not be left afterwards.
	MaySwitch bool `json:"maySwitch,omitempty"`
	// ErrorBody is the body that came with an error status, for a script's request.
	ErrorBody []byte `json:"errorBody,omitempty"`
	// Written marks a popup that has no address of its own: its opener wrote it, and URL is made up.
	Written bool `json:"written,omitempty"`

	// SignedIn marks a page or data that was recorded after signing in. A run without credentials leaves it as it is.
	SignedIn bool `json:"signedIn,omitempty"`

	// GaveToken marks an answer that had a token, which is stored as a stand-in. Only asking again tells a later pass
	// the token.
	GaveToken bool `json:"gaveToken,omitempty"`

	// Substitution says why this is not what the site gave at the time that was asked for.
	Substitution string `json:"substitution,omitempty"`

	// Held says that the site has since given a bad answer, and that this good one was kept.
	Held *Held `json:"held,omitempty"`
	// Uncounted marks the answer to a counter of visits, a tracker or an advert, which was not asked.
	Uncounted bool `json:"uncounted,omitempty"`

	// Former is the last good answer, where this one is not. It keeps a good file in the copy.
	Former *Response `json:"former,omitempty"`
	// Change compares this answer with that of the run before.
	Change Change `json:"change,omitempty"`
	// Epoch is the run and the pass that last requested it.
	Epoch
}

// A Capture says when an archive's answer was made.
type Capture struct {
	Time time.Time
	// Substitution is as in [Response].
	Substitution string
}

// Epoch is the run and the pass in which a record was made.
type Epoch struct {
	// Run counts crawls from start to finish. Within a run nothing is fetched twice.
	Run int `json:"run"`
	// Pass counts invocations. An interrupted run takes several.
	Pass int `json:"pass"`
}

// Change says how an answer differs from that of an earlier run.
type Change string

// The changes. The empty one means that there is nothing to compare.
const (
	New       Change = "new"
	Changed   Change = "changed"
	Unchanged Change = "unchanged"
	Gone      Change = "gone"
)

// Failure says why there is no good answer.
type Failure struct {
	// Outcome is [Dead], [Failed] or [LeftOut].
	Outcome Outcome `json:"outcome"`
	// Rule names the rule or limit that applied, if one did.
	Rule   string `json:"rule,omitempty"`
	Reason string `json:"reason"`
	// NotListening says that nothing at the address speaks its protocol, as when a site has no HTTPS.
	NotListening bool `json:"notListening,omitempty"`
	// ComeBack is when a server that has had enough of us wants to be asked again.
	ComeBack time.Time `json:"comeBack,omitzero"`
}

func (f *Failure) Error() string { return f.Reason }

// Good returns the answer that has a body: this one, the former one, or nil.
func (r *Response) Good() *Response {
	if r == nil || r.Digest != "" {
		return r
	}
	return r.Former
}

// ContentType returns Type with the charset that the server named.
func (r *Response) ContentType() string {
	if _, charset := mediatype.Parse(r.Header.Get("Content-Type")); charset != "" {
		return r.Type + "; charset=" + charset
	}
	return r.Type
}

// Source describes the body for [rewrite.Parse].
func (r *Response) Source(rules []rewrite.Rule) rewrite.Source {
	return rewrite.Source{URL: r.URL, ContentType: r.ContentType(), Refresh: r.Header.Get("Refresh"), Rules: rules}
}

// IsRefusal reports whether the server has what was asked for, and will not give it to us.
func (r *Response) IsRefusal() bool { return r != nil && r.Status == http.StatusForbidden }

// ContentID returns a text that is the same for answers which a page could not tell apart.
func (r *Response) ContentID() string {
	if good := r.Good(); good != nil {
		return good.Digest
	}
	return weburl.Digest(fmt.Sprint(r.Status, r.Location, string(r.ErrorBody)))
}

// Key returns the key under which a ledger keeps the answer to r. A server may give a script
// a fragment or JSON where it gives a reader the whole page, so a script's own headers are part of it.
func (r Request) Key() string {
	key := weburl.NewRequestKey(r.Method, r.URL, r.Body)
	vary := match.Vary(r.Header)
	if vary != "" && key.IsPlain() && r.Role.Has(Data) && MayBePage(weburl.Split(r.URL)) {
		key = key.VaryingBy(vary)
	}
	return key.String()
}

// MayBePage reports whether an address has no extension that says it is something else.
func MayBePage(address weburl.Parts) bool {
	named := mediatype.ByExtension(address.Ext())
	return named == "" || mediatype.IsPage(named)
}

// IsAttachment reports whether a browser would download the answer instead of showing it.
func (r *Response) IsAttachment() bool {
	return strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Disposition")), "attachment")
}
