package fetch

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

const (
	// maxIssuers bounds the missing certificates that are fetched for one server.
	maxIssuers     = 3
	maxCertificate = 64 << 10
)

// isTrustworthy looks again at a chain that crypto/tls refused. As browsers do, it fetches issuers that the server
// left out. With the user's own certificates it also takes an old one that names its host only as its common name.
func (c *Client) isTrustworthy(ctx context.Context, from, host string, chain []*x509.Certificate) bool {
	leaf := chain[0]
	options := x509.VerifyOptions{DNSName: host, Roots: c.options.RootCAs, Intermediates: x509.NewCertPool()}
	if c.options.RootCAs != nil && len(leaf.DNSNames)+len(leaf.IPAddresses) == 0 &&
		strings.EqualFold(leaf.Subject.CommonName, host) {
		options.DNSName = ""
	}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	last := chain[len(chain)-1]
	for fetched := 0; ; fetched++ {
		_, err := leaf.Verify(options)
		if _, isUnknown := errors.AsType[x509.UnknownAuthorityError](err); !isUnknown || fetched == maxIssuers {
			return err == nil
		}
		last = c.issuerOf(ctx, from, last)
		if last == nil {
			return false
		}
		options.Intermediates.AddCert(last)
	}
}

// issuerOf returns the certificate that another's Authority Information Access names, or nil.
// The server at from chose that address, so the guard judges it as that server's request.
func (c *Client) issuerOf(ctx context.Context, from string, certificate *x509.Certificate) *x509.Certificate {
	addresses := certificate.IssuingCertificateURL
	for _, address := range addresses[:min(len(addresses), maxIssuers)] {
		req := crawl.Request{URL: address, From: from}
		request, err := http.NewRequestWithContext(c.guard.onBehalfOf(ctx, req), http.MethodGet, address, http.NoBody)
		if err != nil || c.guard.permit(req) != nil {
			continue
		}
		answer, err := c.transport.RoundTrip(request)
		if err != nil {
			continue
		}
		der, _ := io.ReadAll(io.LimitReader(answer.Body, maxCertificate))
		_ = answer.Body.Close()
		if block, _ := pem.Decode(der); block != nil {
			der = block.Bytes
		}
		if issuer, err := x509.ParseCertificate(der); err == nil {
			return issuer
		}
	}
	return nil
}

// pin makes a configuration take one certificate, which has been verified, and no other.
func pin(config *tls.Config, leaf *x509.Certificate) {
	config.InsecureSkipVerify = true
	config.VerifyConnection = func(state tls.ConnectionState) error {
		if !state.PeerCertificates[0].Equal(leaf) {
			return &tls.CertificateVerificationError{
				UnverifiedCertificates: state.PeerCertificates,
				Err:                    errors.New("it has changed"),
			}
		}
		return nil
	}
}
