package textfile

import (
	"bufio"
	"unicode/utf16"
	"unicode/utf8"
)

// utf16Reader turns UTF-16, which is what PowerShell's > writes, into UTF-8.
type utf16Reader struct {
	in        *bufio.Reader
	bigEndian bool
}

// Read needs room for one rune. Once it has anything to return it does not wait for more.
func (u *utf16Reader) Read(p []byte) (int, error) {
	n := 0
	for len(p)-n >= utf8.UTFMax && (n == 0 || u.in.Buffered() >= 4) {
		r, err := u.peekUnit()
		if err != nil {
			return n, err
		}
		_, _ = u.in.Discard(2)
		if utf16.IsSurrogate(r) {
			low, _ := u.peekUnit() // a failure is met again by the next unit
			if r = utf16.DecodeRune(r, low); r != utf8.RuneError {
				_, _ = u.in.Discard(2)
			}
		}
		n += utf8.EncodeRune(p[n:], r)
	}
	return n, nil
}

func (u *utf16Reader) peekUnit() (rune, error) {
	b, err := u.in.Peek(2)
	switch {
	case err != nil:
		return 0, err
	case u.bigEndian:
		return rune(b[0])<<8 | rune(b[1]), nil
	}
	return rune(b[1])<<8 | rune(b[0]), nil
}
