//go:build !js

package websession

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"maps"
	"sync"
	"time"
)

const (
	// A browser accepts a certificate by its hash only if it is valid for 14 days at most.
	defaultTerm = 7 * 24 * time.Hour
	// clockSlack is how wrong a player's clock may be.
	clockSlack = 3 * 24 * time.Hour
)

// certificates has one for each term of the wall clock. A connection outlives the one that it began with.
type certificates struct {
	term   time.Duration
	mu     sync.Mutex
	byTerm map[int64]*tls.Certificate
}

// ahead returns the certificate of the present term, or of a later one.
func (c *certificates) ahead(terms int64) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	present := time.Now().UnixNano() / int64(c.term)
	maps.DeleteFunc(c.byTerm, func(term int64, _ *tls.Certificate) bool { return term != present && term != present+1 })
	term := present + terms
	if c.byTerm[term] == nil {
		begins := time.Unix(0, term*int64(c.term))
		made, err := shortLived(begins.Add(-clockSlack), begins.Add(c.term+clockSlack))
		if err != nil {
			return nil, err
		}
		c.byTerm[term] = made
	}
	return c.byTerm[term], nil
}

// hashes has the next certificate's too, for a page that asks just before the term ends.
func (c *certificates) hashes() (hashes []string, err error) {
	for terms := range int64(2) {
		cert, err := c.ahead(terms)
		if err != nil {
			return nil, err
		}
		hashes = append(hashes, hashOf(cert.Certificate[0]))
	}
	return hashes, nil
}

func hashOf(der []byte) string {
	sum := sha256.Sum256(der)
	return hex.EncodeToString(sum[:])
}

func shortLived(from, until time.Time) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	// Chromium refuses a certificate that has no extensions.
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Hindsight WebTransport"}, NotBefore: from, NotAfter: until,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
}
