package session

import (
	"cmp"
	"net/url"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/fetch"
	"github.com/sitekeep/sitekeep/internal/textfile"
	"github.com/sitekeep/sitekeep/internal/version"
)

// accessOf returns how requests are made, with the files of cookies and certificates read.
func accessOf(c config.Config, starts []config.Start) (fetch.Options, error) {
	n := c.Network
	options := fetch.Options{
		UserAgent: cmp.Or(n.UserAgent, version.UserAgent()), Header: n.Header, Jar: fetch.NewJar(),
		Parallel: n.Parallel, Wait: n.Wait, RandomWait: n.RandomWait, Timeout: n.Timeout, MaxSize: n.MaxSize,
		IgnoresRobots: n.NoRobots,
		Unconditional: n.Unconditional, Insecure: n.Insecure, OldTLS: n.OldTLS, AllowPrivate: n.AllowPrivate,
	}
	for _, s := range starts {
		if s.User != nil {
			if options.Users == nil {
				options.Users = map[string]*url.Userinfo{}
			}
			options.Users[s.Host()] = s.User
		}
	}
	if n.User != "" {
		options.User = url.UserPassword(n.User, n.Password)
	}
	if n.CookieFile != "" {
		file, err := fetch.ReadCookieFile(n.CookieFile)
		if err != nil {
			return options, config.Usagef("--cookies: %w", err)
		}
		file.AddTo(options.Jar)
		options.CookieFile = file
	}
	if n.CACertFile != "" {
		var err error
		if options.RootCAs, err = textfile.CertPool(n.CACertFile); err != nil {
			return options, config.Usagef("--ca-cert: %w", err)
		}
	}
	return options, nil
}
