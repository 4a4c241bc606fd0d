package token_test

import (
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/token"
	"github.com/hindsight/hindsight/pkg/transport"
)

func TestEverySpellingOfASingleUseTokenIsOnePass(t *testing.T) {
	keys, expires := keysOf(t, secret), time.Now().Add(time.Minute).Truncate(time.Second)
	admitted := func(text string, once bool) transport.Request {
		t.Helper()
		admit, request := keys.Admit(""), transport.Request{Token: text}
		if once {
			admit = keys.AdmitOnce("")
		}
		if err := admit(t.Context(), &request); err != nil {
			t.Fatal(err)
		}
		return request
	}
	signed, _ := keys.Sign(token.Claims{Player: "山田\u3000太郎", Room: "👩\u200d💻", Expires: expires})
	another, _ := keys.Sign(token.Claims{Player: "Ada", Room: "red", Expires: expires})
	first := admitted(signed, true)
	if first.Pass == "" || !first.PassExpires.Equal(expires.Add(token.Leeway)) || first.Pass == admitted(another, true).Pass || admitted(signed, false).Pass != "" {
		t.Fatalf("got %+v", first)
	}
	if admitted(" "+signed+"\n", true).Pass != first.Pass {
		t.Error("spaces around the token make another pass")
	}
	for _, spelling := range []string{signed + "=", signed[:len(signed)-4] + "\r\n" + signed[len(signed)-4:]} {
		if _, err := keys.Verify(spelling, "", time.Now()); err == nil {
			t.Errorf("%q would be another pass", spelling)
		}
	}
	if _, err := keys.Sign(token.Claims{Player: " ", Room: "red", Expires: expires}); err == nil {
		t.Error("a blank name was signed")
	}
}
