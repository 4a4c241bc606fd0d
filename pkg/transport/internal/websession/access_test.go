//go:build !js

package websession

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"
)

const proxy, stranger = "10.0.0.9:1", "198.51.100.1:1"

func newTestAccess(t *testing.T) Access {
	access, err := NewAccess([]string{"HTTPS://Listed.example:443/"}, []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")})
	if err != nil {
		t.Fatal(err)
	}
	return access
}

func TestOriginsAreChecked(t *testing.T) {
	for _, c := range []struct {
		url, from, origin, forwardedHost string
		allowed                          bool
	}{
		{"http://game.example", stranger, "", "", true},
		{"http://game.example:8080", stranger, "http://game.example:8080", "", true},
		{"http://game.example:443", proxy, "https://game.example", "", true},
		{"http://game.example", stranger, "https://listed.example", "", true},
		{"http://inside:8080", proxy, "https://game.example", "game.example", true},
		{"http://inside:8080", stranger, "https://game.example", "game.example", false},
		{"http://game.example:8080", stranger, "http://game.example:8081", "", false},
		{"https://game.example", stranger, "http://game.example", "", false},
		{"http://game.example", stranger, "http://listed.example", "", false},
		{"http://game.example", stranger, "https://listed.example.other.example", "", false},
		{"http://game.example", stranger, "null", "", false},
	} {
		r := httptest.NewRequest(http.MethodPost, c.url, nil)
		r.RemoteAddr, r.Header = c.from, http.Header{"Origin": {c.origin}, "X-Forwarded-Host": {c.forwardedHost}}
		if err := newTestAccess(t).check(r); (err == nil) != c.allowed {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestAForwardedAddressIsBelievedOnlyFromAProxy(t *testing.T) {
	for _, c := range []struct {
		from, want string
		forwarded  []string
	}{
		{stranger, stranger, []string{"192.0.2.1"}},
		{proxy, proxy, nil},
		{proxy, proxy, []string{"192.0.2.1, nonsense"}},
		{proxy, "192.0.2.2:0", []string{"192.0.2.1, 192.0.2.2"}},
		{proxy, "192.0.2.2:0", []string{"192.0.2.1", "192.0.2.2, 10.1.1.1"}},
		{proxy, "[2001:db8::1]:77", []string{"[2001:db8::1]:77"}},
		{"[::ffff:10.0.0.9]:1", "192.0.2.1:0", []string{"192.0.2.1"}},
	} {
		r := &http.Request{RemoteAddr: c.from, Header: http.Header{"X-Forwarded-For": c.forwarded}}
		if got := newTestAccess(t).client(r).String(); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestACertificateIsAlwaysOneThatABrowserWouldPin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const day = 24 * time.Hour
		c := certificates{term: defaultTerm, byTerm: map[int64]*tls.Certificate{}}
		for range 60 {
			offered, _ := c.hashes()
			time.Sleep(day)
			cert, _ := c.ahead(0)
			leaf, err := x509.ParseCertificate(cert.Certificate[0])
			if err != nil {
				t.Fatal(err)
			}
			if leaf.NotAfter.Sub(leaf.NotBefore) >= 14*day || time.Since(leaf.NotBefore) < clockSlack || time.Until(leaf.NotAfter) < clockSlack {
				t.Fatalf("at %v it is valid from %v to %v", time.Now(), leaf.NotBefore, leaf.NotAfter)
			}
			if hash := hashOf(leaf.Raw); hash != offered[0] && hash != offered[1] || len(c.byTerm) > 2 {
				t.Fatalf("at %v it is not one of those offered a day ago, or %d are kept", time.Now(), len(c.byTerm))
			}
		}
	})
}
