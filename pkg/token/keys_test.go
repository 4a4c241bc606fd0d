package token_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/hindsight/hindsight/pkg/token"
)

func TestAKeyFileIsTheSameHoweverItWasSaved(t *testing.T) {
	signed, err := keysOf(t, secret).Sign(ada)
	if err != nil {
		t.Fatal(err)
	}
	fromPowerShell, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(secret + "\r\n")
	for _, saved := range []string{fromPowerShell, "\ufeff" + secret, "# new\r" + secret + "\r", otherSecret + "\n\ufeff" + secret + " \n"} {
		if _, err := keysOf(t, saved).Verify(signed, "", now); err != nil {
			t.Errorf("%q: %v", saved, err)
		}
	}
}

func TestAKeyFileThatIsTooLongIsNotReadInPart(t *testing.T) {
	for _, filler := range []string{strings.Repeat("\n", 100), "#" + strings.Repeat("-", 60_000) + "\n"} {
		if _, err := token.ReadKeys(strings.NewReader(secret + "\n" + filler + otherSecret)); err == nil {
			t.Errorf("%d bytes between two keys gave no error", len(filler))
		}
	}
}
