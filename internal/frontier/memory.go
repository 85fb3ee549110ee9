package frontier

import "slices"

// memory is what the copy holds so far, as hashes.
type memory struct {
	// Once recent is full it becomes older, and what was older is forgotten. So memory stops growing with the site,
	// and errs toward taking something for new.
	recent, older map[uint64]struct{}
	// usual has the forms of the start pages' lines, each with the first few patterns of path that have it too.
	usual map[uint32][]string
}

// mostRemembered takes about 40 MB.
const mostRemembered = 1 << 20

// What a hash is of.
const (
	aLine = iota + 1
	aWord
	aFile
	aLabel
	aSource
)

func newMemory() memory {
	return memory{recent: map[uint64]struct{}{}, usual: map[uint32][]string{}}
}

// isNew reports whether a hash is new, and remembers it.
func (m *memory) isNew(kind uint64, hash uint32) bool {
	id := kind<<32 | uint64(hash)
	if _, isKnown := m.recent[id]; isKnown || hash == 0 {
		return false
	}
	_, isKnown := m.older[id]
	if len(m.recent) == mostRemembered {
		m.older, m.recent = m.recent, map[uint64]struct{}{}
	}
	m.recent[id] = struct{}{}
	return !isKnown
}

func (m *memory) learnTemplate(start Content) {
	for _, line := range start.Lines {
		if _, isKnown := m.usual[line.Form]; !isKnown && line.Form != 0 {
			m.usual[line.Form] = nil
		}
	}
}

// isTemplate reports whether a line is on the start page and all over the site,
// whatever its numbers: "17 readers online".
func (m *memory) isTemplate(line Line) bool { return len(m.usual[line.Form]) == aList }

// add remembers a page, and reports whether it had anything new. A view of a view must have a new word or file,
// since "17 boats, red and large" would be a new line under every combination of filters.
func (m *memory) add(c Content, pattern string, isViewOfView bool) bool {
	var hasNewLine, hasNewWord, hasNewFile bool
	for _, line := range c.Lines {
		patterns, isUsual := m.usual[line.Form]
		if isUsual && len(patterns) < aList && !slices.Contains(patterns, pattern) {
			m.usual[line.Form] = append(patterns, pattern)
		}
		if !m.isTemplate(line) && m.isNew(aLine, line.News) {
			hasNewLine = true
		}
	}
	for _, word := range c.Words {
		hasNewWord = m.isNew(aWord, word) || hasNewWord
	}
	for _, file := range c.Files {
		hasNewFile = m.isNew(aFile, file) || hasNewFile
	}
	// A server that gives one page for any address has its "img/logo.gif" at a new address each time.
	if c.Source != 0 && !m.isNew(aSource, c.Source) {
		return false
	}
	if isViewOfView {
		return hasNewLine && hasNewWord || hasNewFile && len(c.Lines) > 0 // and not the same list as a spreadsheet
	}
	return hasNewLine || hasNewFile
}

// addLabel reports whether a link's label is new. That of a view is not for its numbers alone, as "Red (17)" would be.
func (m *memory) addLabel(label string, isOfView bool) bool {
	line := lineOf(label, nil)
	if isOfView {
		return m.isNew(aLabel, line.Form)
	}
	return line.Form != 0 && m.isNew(aLabel, line.News)
}

// gist is the same for two pages that a reader could not tell apart.
func (c Content) gist() uint64 {
	const prime = 1099511628211
	gist := uint64(c.Ways)
	for _, line := range c.Lines {
		gist = gist*prime + uint64(line.Exact)
	}
	for _, file := range c.Files {
		gist = gist*prime + uint64(file)
	}
	return gist
}
