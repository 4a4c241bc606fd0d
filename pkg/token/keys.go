package token

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/golang-jwt/jwt/v5"

	"github.com/hindsight/hindsight/internal/arena/trace/textfile"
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
	lines, err := textfile.NewReader(io.LimitReader(r, maxLines*maxKey), maxKey)
	if err != nil {
		return Keys{}, err
	}
	var set jwt.VerificationKeySet
	for {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return Keys{}, err
		}
		switch key := bytes.TrimSpace(line.Text); {
		case line.Number > maxLines:
			return Keys{}, fmt.Errorf("the key file has more than %d lines", maxLines)
		case len(key) == 0 || key[0] == '#' && !line.TooLong:
		case line.TooLong || len(key) < minKey || bytes.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }):
			return Keys{}, fmt.Errorf("line %d is not a key: that is from %d to %d ASCII characters with no spaces", line.Number, minKey, maxKey)
		case len(set.Keys) == maxKeys:
			return Keys{}, fmt.Errorf("there are more than %d keys", maxKeys)
		default:
			set.Keys = append(set.Keys, bytes.Clone(key))
		}
	}
	if len(set.Keys) == 0 {
		return Keys{}, errNoKey
	}
	return Keys{func() jwt.VerificationKeySet { return set }}, nil
}
