//go:build !js

package transport

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hindsight/hindsight/pkg/transport/internal/session"
)

const (
	// The certificate and its key share a file, so that neither can be there without the other.
	identityFile = "identity.pem"
	resetKeyFile = "reset.key"
)

func fingerprint(der []byte) string {
	sum := sha256.Sum256(der)
	return hex.EncodeToString(sum[:])
}

// keep returns a file of the state folder, making it first if need be. With no folder nothing is kept.
func keep(dir, name string, generate func() ([]byte, error)) ([]byte, error) {
	if dir == "" {
		return generate()
	}
	path := filepath.Join(dir, name)
	if data, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
		return data, err
	}
	data, err := generate()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	draft, err := os.CreateTemp(dir, name+".*")
	if err != nil {
		return nil, err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(data)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return nil, err
	}
	// A link fails if another server got there first, and then both use that one's file.
	if err := os.Link(draft.Name(), path); errors.Is(err, fs.ErrExist) {
		return os.ReadFile(path)
	} else if err != nil {
		return data, os.Rename(draft.Name(), path)
	}
	return data, nil
}

func selfSigned() ([]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "Hindsight server"},
		NotBefore: time.Now().Add(-24 * time.Hour), NotAfter: time.Now().AddDate(20, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		return nil, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	return append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...), nil
}

func (c *ServerConfig) certificate() (tls.Certificate, error) {
	if c.CertFile != "" || c.KeyFile != "" {
		if c.CertFile == "" || c.KeyFile == "" {
			return tls.Certificate{}, errors.New("a certificate and its key must be given together")
		}
		cert, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
		if err != nil {
			return cert, fmt.Errorf("certificate %s with key %s: %w", c.CertFile, c.KeyFile, err)
		}
		return cert, nil
	}
	identity, err := keep(c.StateDir, identityFile, selfSigned)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("state folder: %w", err)
	}
	cert, err := tls.X509KeyPair(identity, identity)
	if err != nil {
		return cert, fmt.Errorf("%s is damaged (%w); restore it, or delete it to get a new fingerprint",
			filepath.Join(c.StateDir, identityFile), err)
	}
	return cert, nil
}

// resetKey outlives the process, so that clients of the one before learn at once that it is gone.
func (c *ServerConfig) resetKey() (key [sha256.Size]byte, err error) {
	text, err := keep(c.StateDir, resetKeyFile, func() ([]byte, error) { return []byte(rand.Text() + rand.Text() + "\n"), nil })
	if err != nil {
		return key, fmt.Errorf("state folder: %w", err)
	}
	secret := strings.TrimSpace(string(text))
	if len(secret) < 32 {
		return key, fmt.Errorf("%s is too short to be a key; delete it to get a new one", filepath.Join(c.StateDir, resetKeyFile))
	}
	return sha256.Sum256([]byte(secret)), nil
}

func (c *ClientConfig) tls(host string) (*tls.Config, error) {
	config := &tls.Config{ServerName: host, InsecureSkipVerify: c.Insecure}
	switch {
	case c.Insecure && c.Fingerprint+c.CAFile != "", c.Fingerprint != "" && c.CAFile != "":
		return nil, errors.New("choose one way to trust the server: a fingerprint, a CA file or insecure")
	case c.Fingerprint != "":
		pin := strings.ToLower(strings.ReplaceAll(strings.TrimSpace(c.Fingerprint), ":", ""))
		if sum, err := hex.DecodeString(pin); err != nil || len(sum) != sha256.Size {
			return nil, fmt.Errorf("the fingerprint must be the 64 hex digits that the server printed, not %q", c.Fingerprint)
		}
		// The pin takes the place of the chain and the name.
		config.InsecureSkipVerify = true
		config.VerifyConnection = func(state tls.ConnectionState) error {
			if got := fingerprint(state.PeerCertificates[0].Raw); got != pin {
				err := fmt.Errorf("the server's fingerprint is %s, not the pinned %s; if the server was set up afresh, use the one it prints", got, pin)
				return &session.HandshakeError{Err: err, Final: true}
			}
			return nil
		}
	case c.CAFile != "":
		roots, err := os.ReadFile(c.CAFile)
		if err != nil {
			return nil, fmt.Errorf("CA file: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(roots) {
			return nil, fmt.Errorf("CA file: %s holds no PEM certificate", c.CAFile)
		}
	}
	return config, nil
}
