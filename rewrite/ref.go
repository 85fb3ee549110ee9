package rewrite

// Ref is one reference in a document.
type Ref struct {
	// Text is the reference as a browser reads it, with entities and escapes decoded.
	Text string
	// URL is the absolute address, with any fragment.
	URL string
	// Kind says what the document does with it.
	Kind Kind
	// Label is the start of a link's text.
	Label string
	// Picture is the absolute address of a ServerMap's picture.
	Picture string
	// In is the language that it is written in.
	In Language
	// Fixed marks a reference that is found but never rewritten, because its
	// text is not certain to be a whole address or depends on another.
	Fixed bool
	// NoFollow marks a Link that robots are advised against, or that readers do not see, such as a feed's.
	NoFollow bool
	// IsConfirmed marks what a reader gets to only by answering a question, or what a script sends with another method.
	IsConfirmed bool
	// IsScreenSheet marks a linked style sheet that always applies on a screen.
	IsScreenSheet bool
}

// Language is one of those that nest in a document.
type Language int

// The languages.
const (
	inMarkup Language = iota
	InStyle
	InScript
)

// Kind says what a document does with a reference.
type Kind int

// The kinds of reference.
const (
	// Link leads to another page or to a download.
	Link Kind = iota
	// Resource is needed to display the document.
	Resource
	// Frame is a document shown inside this one.
	Frame
	// Action is where a form is sent.
	Action
	// Mention names a file or a folder that the document does not load.
	Mention
	// Guess is a string that looks like a file name. It is always Fixed.
	Guess
	// ModuleScript is the src of a <script type="module">.
	ModuleScript
	// Import is the specifier of a module's import.
	Import
	// Sprite is the target of an SVG <use>, which browsers load only from the same origin.
	Sprite
	// Mask is a CSS mask image, which browsers load only with CORS.
	Mask
	// ServerMap is the link around a picture with ISMAP and no USEMAP.
	ServerMap
)
