package crawl

// SessionSetting names a copy's [Session] among the settings of its store.
const SessionSetting = "session"

// A Session is what a signed-in browser holds for a site's scripts, with a stand-in for each secret.
// Pages that find it there open signed in. Its tables go by origin.
type Session struct {
	// Cookies are each like "region=north".
	Cookies map[string][]string `json:"cookies,omitempty"`
	// Storage has the items of "localStorage" and of "sessionStorage".
	Storage map[string]map[string]map[string]string `json:"storage,omitempty"`
	// Form is the key of a start page that is only a sign-in form, and Landing that of the page to which signing in
	// led. The copy opens on that one.
	Form    string `json:"form,omitempty"`
	Landing string `json:"landing,omitempty"`
}
