//go:build !js

package msgpack

import (
	"bytes"

	"github.com/vmihailenco/msgpack/v5"
)

type (
	// Encoder writes values.
	Encoder = msgpack.Encoder
	// Decoder reads values, and no byte past them.
	Decoder = msgpack.Decoder
)

// NewEncoder returns an encoder that appends to a buffer.
func NewEncoder(to *bytes.Buffer) *Encoder { return msgpack.NewEncoder(to) }

// NewDecoder returns a decoder that takes from a reader.
func NewDecoder(from *bytes.Reader) *Decoder { return msgpack.NewDecoder(from) }
