//go:build !js

package websession

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

const anyOrigin = "*"

// Access says which pages may bring players, and whose word is taken for a player's address.
type Access struct {
	origins []string
	proxies []netip.Prefix
}

// NewAccess checks the origins, and writes them as browsers do.
func NewAccess(origins []string, proxies []netip.Prefix) (Access, error) {
	access := Access{proxies: proxies}
	for _, origin := range origins {
		if origin != anyOrigin {
			u, err := url.Parse(strings.ToLower(strings.TrimSuffix(origin, "/")))
			if err != nil || u.Host == "" || strings.Contains(u.Host, "*") || u.String() != u.Scheme+"://"+u.Host {
				return access, fmt.Errorf("an origin is like https://example.com or http://localhost:5173, or is *; %q is not", origin)
			}
			origin = u.Scheme + "://" + withoutUsualPort(u.Scheme, u.Host)
		}
		access.origins = append(access.origins, origin)
	}
	return access, nil
}

func withoutUsualPort(scheme, host string) string {
	return strings.TrimSuffix(host, map[string]string{"http": ":80", "https": ":443"}[scheme])
}

// check allows the server's own pages, those that are listed, and programs that are not browsers.
func (a Access) check(r *http.Request) error {
	origin := r.Header.Get("Origin")
	if origin == "" || slices.Contains(a.origins, anyOrigin) || slices.Contains(a.origins, origin) {
		return nil
	}
	own := r.Host
	if forwarded := r.Header.Get("X-Forwarded-Host"); forwarded != "" && a.trusts(peerOf(r).Addr()) {
		own, _, _ = strings.Cut(forwarded, ",")
	}
	scheme, host, _ := strings.Cut(origin, "://")
	if host != "" && strings.EqualFold(host, withoutUsualPort(scheme, own)) && (r.TLS == nil || scheme == "https") {
		return nil
	}
	return OriginError(fmt.Sprintf("the server takes no players from pages at %.100q; its operator can allow them with --web-origin", origin))
}

func (a Access) trusts(addr netip.Addr) bool {
	return slices.ContainsFunc(a.proxies, func(p netip.Prefix) bool { return p.Contains(addr.Unmap().WithZone("")) })
}

func peerOf(r *http.Request) netip.AddrPort {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	return peer
}

// client reads X-Forwarded-For from its end, since a client can put anything at its beginning.
func (a Access) client(r *http.Request) net.Addr {
	from := peerOf(r)
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		if !a.trusts(from.Addr()) {
			break
		}
		hop = strings.TrimSpace(hop)
		if addr, err := netip.ParseAddr(hop); err == nil {
			from = netip.AddrPortFrom(addr.WithZone(""), 0)
		} else if withPort, err := netip.ParseAddrPort(hop); err == nil {
			from = netip.AddrPortFrom(withPort.Addr().WithZone(""), withPort.Port())
		} else {
			break
		}
	}
	return net.TCPAddrFromAddrPort(from)
}
