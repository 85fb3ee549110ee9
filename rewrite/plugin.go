package rewrite

import (
	"path"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/mediatype"
)

// The plugins that a copy has a player for. [Document.Plugins] names any other in a reader's words.
const (
	Flash = "Flash"
	Media = "Media"
)

// plugins knows each by the start of its type or its class ID, or by its files' extensions. The runtime's plugins.js
// has the same for the elements that scripts write.
var plugins = []struct {
	name              string
	marks, extensions []string
}{
	{Flash, []string{mediatype.Flash, "clsid:d27cdb6e"}, []string{".swf"}},
	{"Java", []string{"application/x-java", "java:", "clsid:8ad9c840", "clsid:cafeefac"}, []string{".class", ".jar"}},
	{"Shockwave", []string{"application/x-director", "clsid:166b1bca"}, []string{".dcr", ".dir", ".dxr"}},
	{"Silverlight", []string{"application/x-silverlight"}, []string{".xap"}},
	{"RealMedia", []string{"audio/x-pn-real", "clsid:cfcdaa03"}, []string{".rm", ".ram", ".ra", ".rpm"}},
	{"MIDI", []string{"audio/mid", "audio/x-mid"}, []string{".mid", ".midi"}},
	{"Windows Media", nil, []string{".wmv", ".wma", ".asf", ".asx", ".avi"}},
	{Media, []string{"clsid:6bf52a52", "clsid:22d6f312", "clsid:02bf25d5"}, // Windows Media Player, QuickTime
		[]string{".mp3", ".wav", ".ogg", ".m4a", ".mp4", ".m4v", ".webm", ".mov"}},
	{"Internet Explorer's ActiveX", []string{"clsid:"}, nil},
}

// notePlugin takes an element that a plugin would have shown, and the name of its file.
func (m *markup) notePlugin(t *tag, file string) {
	file, query, _ := strings.Cut(strings.ToLower(file), "?")
	isMarked := func(mark string) bool {
		return strings.HasPrefix(t.keyword("type"), mark) || strings.HasPrefix(t.keyword("classid"), mark)
	}
	for _, plugin := range plugins {
		if slices.Contains(plugin.extensions, path.Ext(file)) || slices.ContainsFunc(plugin.marks, isMarked) {
			m.needs(plugin.name)
			break
		}
	}
	if query != "" {
		_, query, _ = strings.Cut(t.get("src")+t.get("data")+t.get("value"), "?")
	}
	m.guessNames(query + "&" + t.get("flashvars"))
}

func (s *scanner) needs(plugin string) {
	if !slices.Contains(s.plugins, plugin) {
		s.plugins = append(s.plugins, plugin)
	}
}
