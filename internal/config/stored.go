package config

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

const setting = "config"

// Stored is what a copy remembers of its options. It holds no secret, and its paths are absolute.
type Stored struct {
	Config
	// NeedsSecrets says that the copy was made with a password, a header, a script or a mailed link.
	// None of those is stored.
	NeedsSecrets bool `json:"signedIn,omitempty"`
	// Recorded says that nobody chose the scope, since the copy began as a recording.
	Recorded bool `json:"recorded,omitempty"`
}

// Load returns what a copy has stored, with its start addresses and its folder.
func Load(s *store.Store) (Stored, error) {
	var stored Stored
	state, err := s.State()
	if err != nil {
		return stored, err
	}
	err = s.Setting(setting, &stored)
	stored.URLs, stored.Output = state.URLs, s.Dir()
	return stored, err
}

// LoadFolder is Load for a copy whose store is not open.
func LoadFolder(dir string) (Stored, error) {
	s, err := store.Read(dir)
	if err != nil {
		return Stored{}, err
	}
	defer s.Close()
	return Load(s)
}

// LoadAt is Load for a version of the copy.
func LoadAt(s *store.Store, version int) (Stored, error) {
	var stored Stored
	state, err := s.StateAt(version)
	if err != nil {
		return stored, err
	}
	err = s.SettingAt(version, setting, &stored)
	stored.URLs, stored.Output = state.URLs, s.Dir()
	return stored, err
}

// Save puts it in a copy's store.
func (stored Stored) Save(s *store.Store) error { return s.PutSetting(setting, stored) }

// ForStoring returns the configuration without its secrets.
func (o Config) ForStoring() Stored {
	stored := Stored{Config: o, NeedsSecrets: o.HasPassword() || o.Browser.Script != ""}
	stored.From, stored.FillFrom = withoutUsers(o.From), withoutUsers(o.FillFrom)
	n := &stored.Network
	n.CookieFile = absolute(n.CookieFile)
	n.CACertFile = absolute(n.CACertFile)
	n.Header = n.Header.Clone()
	maps.DeleteFunc(n.Header, func(name string, _ []string) bool { return isSecretHeader(name) })
	return stored
}

// HasPassword reports whether there is a user's name, here or in a start address,
// or a header that may sign its sender in.
func (o Config) HasPassword() bool {
	hasUser := func(address string) bool {
		return userOf("//"+strings.TrimPrefix(hasScheme.ReplaceAllString(address, ""), "//")) != nil
	}
	headers := slices.Collect(maps.Keys(o.Network.Header))
	return o.Network.User != "" || slices.ContainsFunc(o.URLs, hasUser) || slices.ContainsFunc(headers, isSecretHeader)
}

// IsSignedIn reports whether the user has given credentials of any kind.
func (o Config) IsSignedIn() bool { return o.HasPassword() || o.Network.CookieFile != "" }

// isSecretHeader reports whether a header may sign its sender in.
func isSecretHeader(name string) bool {
	return !strings.HasPrefix(name, "Accept") && name != "Referer" && name != "User-Agent"
}

func absolute(file string) string {
	if full, err := filepath.Abs(file); err == nil && file != "" {
		return full
	}
	return file
}

func withoutUsers(archives []string) (sources []string) {
	for _, source := range archives {
		if IsOnWeb(source) {
			source = weburl.WithoutUser(source)
		}
		sources = append(sources, source)
	}
	return sources
}
