// Package asset reads the files that artists' tools write, within a bound.
package asset

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// MaxBytes bounds a file together with the files that it names.
	MaxBytes = 256 << 20
	// MaxName bounds a name, in bytes.
	MaxName = 256
)

// ErrTooLarge is the refusal of more than [MaxBytes].
var ErrTooLarge = fmt.Errorf("larger than the limit of %d MiB; export the geometry alone, without textures", MaxBytes>>20)

// Read returns a file of at most limit bytes. Its errors leave the name to the caller.
func Read(files fs.FS, name string, limit int) ([]byte, error) {
	data, err := read(files, name, limit)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return data, err
}

func read(files fs.FS, name string, limit int) ([]byte, error) {
	// Opening a FIFO would block.
	info, err := fs.Stat(files, name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > int64(limit):
		return nil, ErrTooLarge
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

// Text returns UTF-8 without a byte-order mark.
func Text(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// Name returns a name as valid UTF-8, or refuses one that is too long.
func Name(name string) (string, error) {
	if name = strings.ToValidUTF8(name, "\ufffd"); len(name) > MaxName {
		return "", fmt.Errorf("the name %.40q… is longer than %d bytes", name, MaxName)
	}
	return name, nil
}
