package acts

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

var (
	// An ID is a number, or a long text with a digit, such as a UUID.
	idSyntax   = regexp.MustCompile(`^(\d+|[0-9a-fA-F-]{16,}|[A-Za-z]*\d+[A-Za-z]+\d\w{4,})$`)
	yearSyntax = regexp.MustCompile(`^(19|20)\d\d$`)
)

type parameter struct {
	name  string   // in lower case, with only its letters and digits
	words []string // of the name
	value string
}

// An address is taken apart into what may tell an act from a page.
type address struct {
	host       string
	segments   []string // the last without its extension
	mediaType  string   // by the extension, and empty for a program
	isProgram  bool
	parameters []parameter
}

func addressOf(text string) address {
	p := weburl.Split(text)
	a := address{host: p.Hostname(), isProgram: programs[strings.ToLower(strings.TrimPrefix(p.Ext(), "."))]}
	path := p.Path
	if !a.isProgram {
		a.mediaType = mediatype.ByExtension(p.Ext())
	}
	if a.isProgram || a.mediaType != "" {
		path = path[:max(0, strings.LastIndex(path, "."))]
	}
	a.segments = segmentsOf(weburl.Unescape(path))
	for pair := range strings.FieldsFuncSeq(strings.TrimPrefix(p.Query, "?"), isSeparator) {
		name, value, _ := strings.Cut(pair, "=")
		words := wordsOf(weburl.Unescape(name))
		a.parameters = append(a.parameters, parameter{strings.Join(words, ""), words, weburl.Unescape(value)})
	}
	return a
}

func isSeparator(r rune) bool { return r == '&' || r == ';' }

func segmentsOf(path string) []string {
	return strings.FieldsFunc(strings.Split(path, ";")[0], func(r rune) bool { return r == '/' })
}

// name returns the last segment in lower case.
func (a address) name() string {
	if len(a.segments) == 0 {
		return ""
	}
	return strings.ToLower(a.segments[len(a.segments)-1])
}

// isFile reports whether it names a picture, a download or the like. Data is no such file: /cart/add.json acts.
func (a address) isFile() bool {
	isData := a.mediaType == mediatype.JSON || a.mediaType == mediatype.XML || a.mediaType == mediatype.Script
	return a.mediaType != "" && !mediatype.IsPage(a.mediaType) && !isData
}

// isBelow reports whether the host's first name, or a segment before the nth, is one of some folders.
func (a address) isBelow(folders set, n int) bool {
	subdomain, rest, _ := strings.Cut(a.host, ".")
	return folders[subdomain] && strings.Contains(rest, ".") ||
		slices.ContainsFunc(a.segments[:n], func(segment string) bool { return folders[strings.ToLower(segment)] })
}

// subjects counts the parameters that may name something to act on.
func (a address) subjects() (n int) {
	for _, p := range a.parameters {
		if p.name != "" && !viewNames[p.words[0]] && !isNumber(p.name) {
			n++
		}
	}
	return n
}

// hasIDParameter reports whether the query picks one thing by its number: ?id=3, ?pid=3, ?post_id=3, ?post=3.
func (a address) hasIDParameter() bool {
	return slices.ContainsFunc(a.parameters, func(p parameter) bool {
		isShortName := len(p.name) == len("pid") && strings.HasSuffix(p.name, "id")
		return p.name != "" && isNumber(p.value) && (isShortName || isThing(p.words[len(p.words)-1]))
	})
}

// act returns what the address says that it does. A sitemap lists pages, so for what isListed a bare name is no proof.
func (a address) act(l label, isListed bool) Kind {
	if a.isFile() {
		return ""
	}
	kind := cmp.Or(a.actOnCart(), a.actInQuery(l), a.actInPath(l, isListed), a.answerInPoll())
	for i, p := range a.parameters {
		if routeNames[p.name] || p.name == "q" && strings.Contains(p.value, "/") {
			others := slices.Delete(slices.Clone(a.parameters), i, i+1)
			route := address{segments: segmentsOf(p.value), parameters: others}
			if !a.isBelow(manuals, len(a.segments)) {
				kind = cmp.Or(kind, route.actOnCart(), route.actInPath(l, isListed))
			}
		}
	}
	return kind
}

// actInQuery finds ?action=delete and ?delete=3. A verb in any other value is a subject: ?title=Delete, ?q=logout.
func (a address) actInQuery(l label) Kind {
	if l.kind == "" && len(l.words) == 2 && readingWords[l.words[1]] && verbs[l.words[0]].kind == Delete {
		return "" // "Remove filter"
	}
	for _, p := range a.parameters {
		if commandNames[p.name] || p.name == "method" && a.hasIDParameter() {
			c := commandOf(p.value)
			if c.isPlain || c.kind != "" && (l.kind != "" || a.hasIDParameter()) {
				return c.kind
			}
		}
		c := commandOf(strings.Join(p.words, " "))
		if c.kind == "" || !c.hasKnownObject() || p.value == "0" || p.value == "false" {
			continue
		}
		if c.isPlain || c.kind != Change && idSyntax.MatchString(p.value) && (l.kind == c.kind || l.isMute()) {
			return c.kind
		}
	}
	return ""
}

// actInPath finds a verb that has something to act on, or needs nothing, as /logout does.
func (a address) actInPath(l label, isListed bool) Kind {
	for i, segment := range a.segments {
		c := commandOf(segment)
		isTopic := a.isBelow(manuals, i) || a.isBelow(topics, i)
		isLast := i == len(a.segments)-1
		isSlug := len(c.beside) > 0 && (isTopic || !c.hasKnownObject()) // /questions/12/delete-file
		hasID := !isSlug && a.hasIDBeside(i) || isLast && a.hasIDParameter()
		isDocument := isTopic || mediatype.IsPage(a.mediaType)
		var acts bool
		switch {
		case c.kind == "", l.explains(), l.isTitle() && (c.kind == Vote || isDocument):
		case !c.isPlain:
			acts = hasID && (l.kind == c.kind || l.isMute() && !isTopic && isLast)
		case hasID:
			acts = !isTopic || l.kind != "" || l.isMute()
		case isDocument || !isLast || isListed:
		case a.subjects() > 0:
			acts = !isSlug || !strings.Contains(segment, "-")
		default:
			acts = !isSlug && a.mediaType == "" && a.needsNoID(c, i)
		}
		if acts {
			return c.kind
		}
	}
	return ""
}

// hasIDBeside reports whether segment i has an ID before or after it. A date or a manual's version is none.
func (a address) hasIDBeside(i int) bool {
	at := func(n int) string {
		if n < 0 || n >= len(a.segments) {
			return ""
		}
		return strings.ToLower(a.segments[n])
	}
	isID := func(n int) bool { return idSyntax.MatchString(at(n)) && !yearSyntax.MatchString(at(n)) }
	isDateOrVersion := isNumber(at(i-2)) || manuals[at(i-2)] || a.isBelow(manuals, i) && !isThing(at(i-2))
	return isID(i-1) && !isDateOrVersion || isNumber(at(i-1)) && isThing(at(i-2)) ||
		isID(i+1) || at(i+1) == "id" && isID(i+2)
}

// needsNoID reports whether a plain verb at the end acts all the same: /logout, /account/delete, /posts/my-day/delete.
func (a address) needsNoID(c command, i int) bool {
	return c.kind == SignOut || c.kind == Unsubscribe || c.kind == Cart || c.kind == Change ||
		belongings.hasAny(c.beside) ||
		i >= 1 && belongings[strings.ToLower(a.segments[i-1])] ||
		i >= 2 && isThing(strings.ToLower(a.segments[i-2]))
}

// actOnCart finds /cart/add/7 and basket.php?action=empty. Alone, "add" mostly leads to a form.
func (a address) actOnCart() Kind {
	at := slices.IndexFunc(a.segments, func(segment string) bool { return carts[strings.ToLower(segment)] })
	if at < 0 || a.isBelow(manuals, at) || mediatype.IsPage(a.mediaType) && a.subjects() == 0 {
		return ""
	}
	words := slices.Clone(a.segments[at+1 : min(at+2, len(a.segments))])
	for _, p := range a.parameters {
		words = append(words, p.name)
		if commandNames[p.name] {
			words = append(words, p.value)
		}
	}
	for _, word := range words {
		if cartVerbs[strings.ToLower(word)] || verbs[word] == (verb{Delete, true}) {
			return Cart
		}
	}
	return ""
}

// answerInPoll finds /poll?choice=2, and ?poll_id=1&answer=2.
func (a address) answerInPoll() Kind {
	isPoll, hasAnswer := polls.hasAny(wordsOf(strings.Join(a.segments, " "))), false
	for _, p := range a.parameters {
		isPoll = isPoll || polls.hasAny(p.words)
		hasAnswer = hasAnswer || answerNames.hasAny(p.words) && !strings.HasPrefix(p.value, "com_") // Joomla's ?option=
	}
	if isPoll && hasAnswer {
		return Vote
	}
	return ""
}

// actInLabel finds a link that only its text gives away: "Sign out" for /bye, "Delete" for /note?n=3&x=1.
// A manual and a forum have pages with such titles too, so the address must not look like a page's.
func (a address) actInLabel(l label) Kind {
	n := len(a.segments)
	isTitled := viewers[a.name()] || a.mediaType != "" || a.isBelow(manuals, n) || a.isBelow(topics, n)
	if !l.isPlain || isTitled || !l.hasKnownObject() || l.kind == Vote || l.kind == Cancel && len(l.beside) == 0 {
		return ""
	}
	if a.repeats(l) {
		return ""
	}
	hasOwnProgram := n > 0 && a.name() != "index"
	isBareSignOut := l.kind == SignOut && hasOwnProgram && !idSyntax.MatchString(a.name())
	hasOwnStep := n >= 3 && isNumber(a.segments[n-2]) && isThing(a.segments[n-3]) // /notes/3/x
	if isBareSignOut || hasOwnStep || a.subjects() >= 2 || a.subjects() == 1 && hasOwnProgram {
		return l.kind
	}
	return ""
}

// repeats reports whether the address has the link's text as its subject, as ?title=Delete does.
func (a address) repeats(l label) bool {
	text := strings.Join(l.words, "")
	has := func(part string) bool { return strings.Contains(strings.Join(wordsOf(part), ""), text) }
	return has(a.name()) || slices.ContainsFunc(a.parameters, func(p parameter) bool { return has(p.value) })
}
