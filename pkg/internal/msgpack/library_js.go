package msgpack

import "bytes"

type (
	// Encoder writes values.
	Encoder = encoder
	// Decoder reads values, and no byte past them.
	Decoder = decoder
)

// NewEncoder returns an encoder that appends to a buffer.
func NewEncoder(to *bytes.Buffer) *Encoder { return &encoder{to} }

// NewDecoder returns a decoder that takes from a reader.
func NewDecoder(from *bytes.Reader) *Decoder { return &decoder{from} }
