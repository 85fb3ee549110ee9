package fetch

import (
	"net/url"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// HeaderFor returns the Cookie header that a browser would send to an address.
func (j *Jar) HeaderFor(address string) string {
	p := weburl.Split(address)
	return j.header(&url.URL{Scheme: p.Scheme, Host: p.Host, Path: p.Path})
}
