package token_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/token"
)

const (
	secret      = "0123456789abcdefghijklmnopqrstuv"
	otherSecret = "vutsrqponmlkjihgfedcba9876543210"
	hs256       = `{"alg":"HS256"}`
)

var (
	now = time.Unix(1000, 0)
	ada = token.Claims{Player: "Ada Ł", Room: "red", Expires: now.Add(time.Minute)}
)

func keysOf(t testing.TB, text string) token.Keys {
	t.Helper()
	keys, err := token.ReadKeys(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return keys
}

// byHand signs as a service in another language would.
func byHand(key, header, claims string) string {
	encode := base64.RawURLEncoding.EncodeToString
	body := encode([]byte(header)) + "." + encode([]byte(claims))
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(body))
	return body + "." + encode(mac.Sum(nil))
}

func TestATokenHoldsUntilItExpires(t *testing.T) {
	keys, claims := keysOf(t, token.NewKey()), ada
	claims.Audience = "eu-1"
	signed, err := keys.Sign(claims)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := keys.Verify(signed+"\r\n", "eu-1", claims.Expires); err != nil || got != claims {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := keys.Verify(signed, "eu-1", claims.Expires.Add(token.Leeway)); !errors.Is(err, token.ErrExpired) {
		t.Errorf("after its expiry: %v", err)
	}
}

func TestEachRefusalNamesItsCause(t *testing.T) {
	const good = `{"sub":"ada","room":"red","exp":2000}`
	unsigned := byHand(secret, `{"alg":"none"}`, good)
	for name, c := range map[string]struct {
		token, audience string
		want            error
	}{
		"made by hand":      {byHand(secret, hs256, good), "", nil},
		"none":              {"", "", token.ErrMissing},
		"garbage":           {"a.b", "", token.ErrMalformed},
		"another key":       {byHand(otherSecret, hs256, good), "", token.ErrSignature},
		"unsigned":          {unsigned[:strings.LastIndex(unsigned, ".")+1], "", token.ErrSignature},
		"another algorithm": {byHand(secret, `{"alg":"HS512"}`, good), "", token.ErrSignature},
		"no expiry":         {byHand(secret, hs256, `{"sub":"ada","room":"red"}`), "", token.ErrMalformed},
		"no room":           {byHand(secret, hs256, `{"sub":"ada","exp":2000}`), "", token.ErrMalformed},
		"escape in a name":  {byHand(secret, hs256, `{"sub":"\u001b[2J","room":"red","exp":2000}`), "", token.ErrMalformed},
		"early":             {byHand(secret, hs256, `{"sub":"ada","room":"red","exp":2000,"nbf":1500}`), "", token.ErrEarly},
		"for any server":    {byHand(secret, hs256, good), "eu-1", token.ErrOtherServer},
		"for a named one":   {byHand(secret, hs256, `{"sub":"ada","room":"red","exp":2000,"aud":"eu-2"}`), "", token.ErrOtherServer},
		"for another":       {byHand(secret, hs256, `{"sub":"ada","room":"red","exp":2000,"aud":"eu-2"}`), "eu-1", token.ErrOtherServer},
	} {
		if _, err := keysOf(t, secret).Verify(c.token, c.audience, now); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
	if _, err := (token.Keys{}).Verify(byHand("", hs256, good), "", now); err == nil {
		t.Error("the zero Keys accepted a token")
	}
}

func TestTheFirstKeySignsAndAllVerify(t *testing.T) {
	old, both := keysOf(t, secret), keysOf(t, "\ufeff# new\r\n"+otherSecret+" \r\n\r\n"+secret)
	signed, _ := old.Sign(ada)
	if _, err := both.Verify(signed, "", now); err != nil {
		t.Errorf("the old key's token: %v", err)
	}
	signed, _ = both.Sign(ada)
	if _, err := keysOf(t, otherSecret).Verify(signed, "", now); err != nil {
		t.Errorf("the new key's token: %v", err)
	}
}

func TestWeakKeysAreRefused(t *testing.T) {
	for _, text := range []string{"", "# nothing\n", secret[1:], "a pass phrase that is long enough but has spaces", strings.Repeat("k", 513)} {
		if _, err := token.ReadKeys(strings.NewReader(text)); err == nil {
			t.Errorf("%q was taken for a key", text)
		}
	}
}

func TestAKeyIsNeverPrinted(t *testing.T) {
	_, asPath := token.LoadKeys(secret)
	_, tooShort := token.ReadKeys(strings.NewReader(secret[:20]))
	keys := keysOf(t, secret)
	printed := fmt.Sprintf("%v %v %+v %#v", asPath, tooShort, keys, keys)
	if asPath == nil || strings.Contains(printed, secret[:8]) || strings.Contains(printed, "48 49 50") {
		t.Error(printed)
	}
}

// FuzzVerify also signs what it is given, since nothing else would get past the signature.
func FuzzVerify(f *testing.F) {
	keys := keysOf(f, secret)
	f.Add(hs256, `{"sub":"ada","room":"red","exp":2000,"nbf":1.5,"aud":["eu-1"]}`, "# old\n"+otherSecret+"\r\n")
	f.Add(hs256, "{}", byHand(otherSecret, hs256, `{"sub":"ada","room":"red","exp":2000,"aud":"eu-1"}`))
	f.Fuzz(func(t *testing.T, header, claims, text string) {
		_, _ = token.ReadKeys(strings.NewReader(text))
		if got, err := keys.Verify(text, "eu-1", now); err == nil {
			t.Fatalf("a forgery gave %+v", got)
		}
		got, err := keys.Verify(byHand(secret, header, claims), "eu-1", now)
		if err == nil && (got.Player == "" || got.Room == "" || !got.Expires.After(now.Add(-token.Leeway))) {
			t.Fatalf("accepted %+v", got)
		}
	})
}
