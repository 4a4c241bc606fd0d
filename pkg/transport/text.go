package transport

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hindsight/hindsight/pkg/wire"
)

const maxDetail = 400

var errName = fmt.Errorf("a name must be from 1 to %d bytes of printable text, and not blank", wire.MaxName)

// CheckName returns an error unless a player or a room can have the name. Any script will do, with its
// spaces and joiners, and so will emoji. Control characters, those that change the direction of text, and
// a name that shows nothing will not.
func CheckName(name string) error {
	if len(name) > wire.MaxName || !utf8.ValidString(name) || printable(name) != name || !strings.ContainsFunc(name, visible) {
		return errName
	}
	return nil
}

func visible(r rune) bool {
	const blankBraille = '\u2800'
	return unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.S) &&
		!unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r) && r != blankBraille
}

// printable makes a peer's text safe for a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) || unicode.Is(unicode.Join_Control, r) {
			return r
		}
		return '?'
	}, clip(text, maxDetail))
}

func clip(text string, bytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), bytes)], "")
}
