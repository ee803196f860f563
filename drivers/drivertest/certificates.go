package drivertest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"
	"time"
)

// WriteCertificates writes a new authority (ca), a server's certificate for the name localhost
// (node), and that of the user "certified" (client.certified), each as NAME.crt and NAME.key.
func WriteCertificates(folder string) error {
	var authority *x509.Certificate
	var authorityKey *ecdsa.PrivateKey
	for _, names := range [][2]string{{"ca", "test authority"}, {"node", "localhost"}, {"client.certified", "certified"}} {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		if err != nil {
			return err
		}
		certificate := &x509.Certificate{
			Subject: pkix.Name{CommonName: names[1]}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
			KeyUsage: x509.KeyUsageDigitalSignature, BasicConstraintsValid: true,
		}
		if authority == nil {
			certificate.IsCA, certificate.KeyUsage, authority, authorityKey = true, x509.KeyUsageCertSign, certificate, key
		} else {
			certificate.DNSNames = names[1:]
		}
		signed, signErr := x509.CreateCertificate(rand.Reader, certificate, authority, &key.PublicKey, authorityKey)
		private, keyErr := x509.MarshalPKCS8PrivateKey(key)
		path := filepath.Join(folder, names[0])
		if err := errors.Join(signErr, keyErr,
			os.WriteFile(path+".crt", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), 0o600),
			os.WriteFile(path+".key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600)); err != nil {
			return err
		}
	}
	return nil
}
