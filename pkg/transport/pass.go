//go:build !js

package transport

import (
	"crypto/sha256"
	"crypto/subtle"
	"maps"
	"time"
)

// maxPasses bounds the used passes that are remembered. With that many unexpired, new ones are refused.
const maxPasses = 1 << 18

// passes remembers which passes have been used, and by whom. See [Request].
type passes struct {
	used    map[passID]passUse
	sweptAt time.Time
}

// passID is a hash, so that an entry's size is fixed.
type passID [sha256.Size]byte

type passUse struct {
	secret  string // of the seat that it last paid for
	expires time.Time
}

func idOfPass(pass string) passID { return sha256.Sum256([]byte(pass)) }

// use spends a pass on a seat, and returns how to take that back. The player who used it before may do
// so again, by showing the secret of the seat that they no longer have.
func (p *passes) use(id passID, next passUse, shown []byte, seated func(secret string) bool) (undo func(), refused *rejection) {
	if now := time.Now(); now.Sub(p.sweptAt) > 10*time.Second {
		p.sweptAt = now
		maps.DeleteFunc(p.used, func(_ passID, use passUse) bool { return !use.expires.IsZero() && now.After(use.expires) })
	}
	before, used := p.used[id]
	switch {
	case used && (before.secret == "" || seated(before.secret) || subtle.ConstantTimeCompare([]byte(before.secret), shown) == 0):
		return nil, &rejection{NotAdmitted, "the join token has been used; get a new one"}
	case !used && len(p.used) >= maxPasses:
		return nil, &rejection{ServerFull, "the server remembers as many join tokens as it can; try again later"}
	}
	p.used[id] = next
	return func() {
		if delete(p.used, id); used {
			p.used[id] = before
		}
	}, nil
}

// bar keeps even a pass's own player from using it again.
func (p *passes) bar(id passID) {
	if use, ok := p.used[id]; ok {
		p.used[id] = passUse{expires: use.expires}
	}
}
