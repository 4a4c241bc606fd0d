package token

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	minKey   = 32 // as long as the hash, which HS256 requires
	maxKey   = 512
	maxKeys  = 8
	maxLines = 100
)

var errNoKey = errors.New("there is no key")

// Keys are the secrets that a signer and its servers share. The first signs and all verify, so a key
// can be replaced while its tokens are still out. They are safe for concurrent use.
type Keys struct {
	// A function, because printing or logging one shows only its address.
	secrets func() jwt.VerificationKeySet
}

// NewKey returns a random key, as a line for [ReadKeys].
func NewKey() string {
	var key [minKey]byte
	_, _ = rand.Read(key[:]) // it never fails
	return hex.EncodeToString(key[:]) + "\n"
}

// LoadKeys reads a file with [ReadKeys]. Its errors leave the path out, in case the key itself was
// given in its place.
func LoadKeys(path string) (Keys, error) {
	var keys Keys
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		keys, err = ReadKeys(file)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("the key file cannot be read: %w", failure.Err)
	}
	return keys, err
}

// ReadKeys reads one key a line, passing over blank lines and those that start with #. The
// characters themselves are the secret: they are not decoded.
func ReadKeys(r io.Reader) (Keys, error) {
	const maxBytes = maxLines * maxKey
	saved, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if err != nil {
		return Keys{}, err
	}
	// Files that were joined end to end have a byte-order mark wherever one of them began.
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(string(saved))
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	if len(lines) > maxLines || len(saved) > maxBytes {
		return Keys{}, fmt.Errorf("the key file has more than %d lines or %d bytes", maxLines, maxBytes)
	}
	var set jwt.VerificationKeySet
	for i, line := range lines {
		switch key := strings.TrimSpace(line); {
		case key == "" || key[0] == '#':
		case len(key) < minKey || len(key) > maxKey || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }):
			return Keys{}, fmt.Errorf("line %d is not a key: that is from %d to %d ASCII characters with no spaces", i+1, minKey, maxKey)
		case len(set.Keys) == maxKeys:
			return Keys{}, fmt.Errorf("there are more than %d keys", maxKeys)
		default:
			set.Keys = append(set.Keys, []byte(key))
		}
	}
	if len(set.Keys) == 0 {
		return Keys{}, errNoKey
	}
	return Keys{func() jwt.VerificationKeySet { return set }}, nil
}
