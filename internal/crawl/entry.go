package crawl

// Kept returns the answer that the copy has for an entry, or nil.
func (e Entry) Kept() *Response {
	if e.Visit == nil || !e.Visit.Kept {
		return nil
	}
	return e.Response.Good()
}

// Shown returns the digest of an entry's page as the browser showed it, or "".
func (e Entry) Shown() string {
	good := e.Response.Good()
	if good == nil || e.Rendering == nil || e.Rendering.Source != good.Digest {
		return ""
	}
	return e.Rendering.DOM
}

// Held says what a site gave in place of a good answer, which the copy therefore keeps.
type Held struct {
	// Harm ends the sentence "The site now gives …".
	Harm string `json:"harm"`
	// Said and Says are the start of the good answer's text, and of the bad one's.
	Said string `json:"said,omitempty"`
	Says string `json:"says,omitempty"`
}
