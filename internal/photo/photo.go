// Package photo has what the browser and snapshots say to each other: how a page is to be posed, and its picture.
package photo

import "github.com/sitekeep/sitekeep/internal/crawl"

// MaxPixels bounds a picture. A page that is larger is cut off at the bottom.
const MaxPixels = 128 << 20

// Pose says how a page is prepared for its picture. Each string is a CSS selector.
type Pose struct {
	// WaitFor must match something first.
	WaitFor string
	// Mask is painted over, and Hide is made invisible. Both keep their room.
	Mask, Hide []string
	// Controls, which the window has offered, are then used in turn, and after them Steps are taken.
	Controls []crawl.Control
	Steps    []Step
	// Element crops the picture to the first match, and WindowOnly to the window as it is scrolled.
	Element    string
	WindowOnly bool
	// ContentOnly crops it to what the body holds, such as one button.
	ContentOnly bool
	// Once draws the page a single time, for a caller that compares loads. The picture is then never Unstable.
	Once bool
	// Undescribed leaves out the picture's [Description].
	Undescribed bool
}

// IsCropped reports whether the picture is of less than the whole page.
func (p Pose) IsCropped() bool { return p.Element != "" || p.WindowOnly || p.ContentOnly }

// A Step is something that is done to a page with a real mouse or keyboard, so that :hover and :focus apply.
type Step struct {
	// Action is one of [StepActions].
	Action string
	// Target is a selector, of which the first match that is shown counts.
	// For "press" it is a key, such as "Enter" or "Shift+Tab".
	Target string
	// Text is what "type" types.
	Text string
}

// StepActions returns the actions of a [Step].
func StepActions() []string {
	return []string{"click", "hover", "focus", "type", "press", "scroll", "wait-for"}
}

func (s Step) String() string { return s.Action + " " + s.Target }

// Picture is a whole page as a PNG.
type Picture struct {
	PNG           []byte
	Title         string
	Width, Height int
	// Unstable says that the page kept changing, and Cut that it was larger than [MaxPixels].
	Unstable, Cut bool
	// NotReady says that Pose.WaitFor never matched.
	NotReady bool
	// Unrolled says that the window was made taller, to show the whole of an inner scroller.
	Unrolled bool
	// Matched are the selectors of Mask and Hide that matched something.
	Matched []string
	Description
	// Caveats say that the user's script failed, or that a request was withheld.
	Caveats []crawl.Caveat
}
