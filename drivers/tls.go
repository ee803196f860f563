package drivers

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
)

// TLSCheck says how much of the server's certificate is verified.
type TLSCheck int

// The checks, from weakest to strongest.
const (
	CheckNothing TLSCheck = iota
	CheckAuthority
	CheckHost
)

// TLSConfig reads PEM files, any of which may be unnamed. With no authority, the system's are used.
func TLSConfig(check TLSCheck, host, authorityFile, certFile, keyFile string) (*tls.Config, error) {
	config := &tls.Config{ServerName: host, InsecureSkipVerify: check != CheckHost}
	if authorityFile != "" {
		pem, err := os.ReadFile(authorityFile)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no PEM certificate", authorityFile)
		}
	}
	if certFile != "" {
		pair, err := tls.LoadX509KeyPair(certFile, cmp.Or(keyFile, certFile))
		if err != nil {
			return nil, fmt.Errorf("client certificate %s: %w", certFile, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	if check == CheckAuthority {
		config.VerifyConnection = func(state tls.ConnectionState) error {
			options := x509.VerifyOptions{Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
			for _, intermediate := range state.PeerCertificates[1:] {
				options.Intermediates.AddCert(intermediate)
			}
			_, err := state.PeerCertificates[0].Verify(options)
			return err
		}
	}
	return config, nil
}
