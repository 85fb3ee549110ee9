package textfile

import (
	"crypto/x509"
	"fmt"
)

// CertPool returns the system's certificates together with those in a PEM file.
func CertPool(name string) (*x509.CertPool, error) {
	pem, err := Read(name)
	if err != nil {
		return nil, err
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	if !pool.AppendCertsFromPEM([]byte(pem)) {
		return nil, fmt.Errorf("%s holds no certificate in PEM form", name)
	}
	return pool, nil
}
