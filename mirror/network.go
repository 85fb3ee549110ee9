package mirror

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/fetch"
	"github.com/sitekeep/sitekeep/internal/textfile"
	"github.com/sitekeep/sitekeep/internal/version"
)

func (o Options) networkOptions(starts []start) (fetch.Options, error) {
	n := o.Network
	options := fetch.Options{
		UserAgent: cmp.Or(n.UserAgent, version.UserAgent()), Header: n.Header, Jar: fetch.NewJar(),
		Parallel: n.Parallel, Wait: n.Wait, RandomWait: n.RandomWait, Timeout: n.Timeout, MaxSize: n.MaxSize,
		Unconditional: n.Unconditional, Insecure: n.Insecure, OldTLS: n.OldTLS, AllowPrivate: n.AllowPrivate, Language: n.language,
	}
	for _, s := range starts {
		if s.user != nil {
			if options.Users == nil {
				options.Users = map[string]*url.Userinfo{}
			}
			options.Users[s.host()] = s.user
		}
	}
	if n.User != "" {
		options.User = url.UserPassword(n.User, n.Password)
	}
	if n.CookieFile != "" {
		file, err := fetch.ReadCookieFile(n.CookieFile)
		if err != nil {
			return options, usagef("--cookies: %w", err)
		}
		file.AddTo(options.Jar)
		options.CookieFile = file
	}
	if n.CACertFile != "" {
		var err error
		if options.RootCAs, err = textfile.CertPool(n.CACertFile); err != nil {
			return options, usagef("--ca-cert: %w", err)
		}
	}
	return options, nil
}

// isSecretHeader reports whether a header may sign its sender in.
func isSecretHeader(name string) bool {
	return !strings.HasPrefix(name, "Accept") && name != "Referer" && name != "User-Agent"
}

func hasSecrets(network fetch.Options) bool {
	return network.User != nil || len(network.Users) > 0 || slices.ContainsFunc(slices.Collect(maps.Keys(network.Header)), isSecretHeader)
}
