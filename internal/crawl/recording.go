package crawl

// RecordingSetting names a copy's [Recording] among the settings of its store.
const RecordingSetting = "recording"

// A Recording is what people have loaded and done in a visible browser. Its answers are in the ledger like any others.
//
// A crawl that has visited all that it can reach by itself goes on with the recording's tasks. Those take the answers
// that are held, however old, so an update neither loses what was recorded nor repeats a person's POST.
type Recording struct {
	Tasks []Task `json:"tasks,omitempty"`
	// Paths are what was done on each page, by its key.
	Paths map[string][]Path `json:"paths,omitempty"`
	// SignedIn says that the person gave a password, came by a link that signed them in, or had credentials.
	SignedIn bool `json:"signedIn,omitempty"`
	// GotIn says that the site answered a password with a cookie or a token.
	GotIn bool `json:"gotIn,omitempty"`
}

// A Path is what a person did on a page between loading and leaving it.
type Path struct {
	// Opener is the address of the page that had opened it as a popup, if one had.
	Opener string    `json:"opener,omitempty"`
	Steps  []Control `json:"steps"`
}
