package layout

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// maxStem leaves room within 255 bytes for a hash, a number, an extension, and macOS's longer spelling of accents.
const maxStem = 110

var (
	deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)`)
	// Windows also knows a long name by a short one such as SITEKE~1.
	shortAlias      = regexp.MustCompile(`~(\d+(\.|$))`)
	notShort        = regexp.MustCompile(`[^a-z0-9_-]`)
	shortExtensions = map[string]string{
		".xhtml": ".xht",
		".jpeg":  ".jpg",
		".jfif":  ".jpg",
		".mpeg":  ".mpg",
		".json":  ".jsn",
	}
)

func isExtension(s string) bool {
	isOdd := func(r rune) bool { return r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return len(s) >= 2 && len(s) <= 12 && s[0] == '.' && !strings.ContainsFunc(s[1:], isOdd)
}

// fold returns the form in which two names are the same on some file system.
func fold(name string) string {
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf {
			return norm.NFC.String(cases.Fold().String(strings.ToUpper(norm.NFD.String(name))))
		}
	}
	return strings.ToLower(name)
}

// legal returns a name without its extension as the scheme allows it, with a number that sets it apart, if any.
func (s Scheme) legal(stem, number string) string {
	if s == Short {
		stem = notShort.ReplaceAllString(strings.ToLower(stem), "_")
		stem = stem[:min(len(stem), 8-len(number))] + number
	} else {
		stem = portable(stem)
		if number != "" {
			stem += "-" + number
		}
	}
	if stem == "" ||
		len(stem) >= 3 && strings.ContainsRune("cpanlCPANL", rune(stem[0])) && deviceName.MatchString(stem) {
		return "_" + stem
	}
	return stem
}

func portable(stem string) string {
	var out strings.Builder
	for i, r := range stem {
		switch {
		case out.Len() >= maxStem:
			return fmt.Sprintf("%s-%08x", out.String(), weburl.Hash(stem))
		case r == utf8.RuneError:
			fmt.Fprintf(&out, "_%02X", stem[i])
		// A leading dot would hide the file, or make it the store or a server's settings. Windows drops a trailing dot
		// or space.
		case !unicode.IsPrint(r),
			strings.ContainsRune(`<>:"/\|?*`, r),
			(r == '.' || r == ' ') && (i == 0 || i == len(stem)-1):
			out.WriteByte('_')
		default:
			out.WriteRune(r)
		}
	}
	if !strings.Contains(stem, "~") {
		return out.String()
	}
	return shortAlias.ReplaceAllString(out.String(), "_$1")
}

func (s Scheme) extension(ext string) string {
	if s != Short {
		return ext
	}
	ext = strings.ToLower(ext)
	if short, ok := shortExtensions[ext]; ok {
		return short
	}
	return ext[:min(len(ext), 4)]
}

// Relative returns the reference from the file at one path to another path.
// top holds the names of the folders that the copy lies in, as far out as any path goes.
func Relative(from, to string, top []string) string {
	here, there := anchored(from, top), anchored(to, top)
	here = here[:len(here)-1]
	for len(here) > 0 && len(there) > 1 && here[0] == there[0] {
		here, there = here[1:], there[1:]
	}
	return strings.Repeat("../", len(here)) + weburl.EscapePath(strings.Join(there, "/"))
}

func anchored(file string, top []string) []string {
	segments := strings.Split(file, "/")
	for len(top) > 0 && segments[0] == ".." {
		segments, top = segments[1:], top[:len(top)-1]
	}
	return append(top[:len(top):len(top)], segments...)
}
