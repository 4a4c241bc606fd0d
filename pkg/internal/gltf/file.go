// Package gltf reads the geometry, nodes and animations of glTF 2.0 files, and trusts nothing in them.
package gltf

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"strings"

	"github.com/hindsight/hindsight/pkg/internal/asset"
)

const (
	maxItems      = 1 << 18 // in a list of nodes, meshes, accessors or the like
	maxJSONValues = 1 << 23
	maxNumbers    = 1 << 26 // unpacked from all accessors, which may overlap or have no bytes at all
	maxDepth      = 256     // of the tree of nodes
)

// File is an open glTF file. It reads buffers when they are first needed, and is not safe for concurrent use.
type File struct {
	Nodes []Node
	// Order lists the nodes of the file's scene, each followed by all that hang from it.
	Order []int

	doc    document
	files  fs.FS
	folder string
	chunk  []byte // a .glb's own buffer

	bytesLeft, numbersLeft int

	buffers map[int][]byte
	floats  map[int][]float32
	indices map[int][]uint32
	meshes  map[int][]Primitive
}

// Open reads a .glb or a .gltf, whichever its contents are.
func Open(files fs.FS, name string) (*File, error) {
	data, err := asset.Read(files, name, asset.MaxBytes)
	if err != nil {
		return nil, err
	}
	f := &File{
		files: files, folder: path.Dir(name), bytesLeft: asset.MaxBytes - len(data), numbersLeft: maxNumbers,
		buffers: map[int][]byte{}, floats: map[int][]float32{}, indices: map[int][]uint32{}, meshes: map[int][]Primitive{},
	}
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return nil, errors.New("this is a Git LFS pointer, not the file; run git lfs pull")
	}
	if bytes.HasPrefix(data, []byte("glTF")) {
		if data, f.chunk, err = split(data); err != nil {
			return nil, err
		}
	}
	if data, err = asset.Text(data); err != nil {
		return nil, err
	}
	// Some tools pad the JSON with zeros instead of spaces.
	if err := f.doc.parse(bytes.TrimRight(data, "\x00")); err != nil {
		return nil, err
	}
	f.Nodes = f.doc.Nodes
	return f, f.arrange()
}

// split returns the JSON and the binary chunk of a .glb.
func split(data []byte) (text, chunk []byte, err error) {
	const header, chunkHeader = 12, 8
	word := binary.LittleEndian.Uint32
	if len(data) < header+chunkHeader {
		return nil, nil, errors.New("the file is cut off in its header")
	}
	if version := word(data[4:]); version != 2 {
		return nil, nil, fmt.Errorf("this is binary glTF %d; export it as glTF 2.0", version)
	}
	length := int64(word(data[8:]))
	if length > int64(len(data)) {
		return nil, nil, fmt.Errorf("the file is cut off: it has %d of its %d bytes", len(data), length)
	}
	for rest := data[header:max(header, length)]; len(rest) >= chunkHeader; {
		size, kind := word(rest), string(rest[4:chunkHeader])
		if rest = rest[chunkHeader:]; int64(size) > int64(len(rest)) {
			return nil, nil, errors.New("damaged glTF: a chunk runs past the end of the file")
		}
		if kind == "JSON" && text == nil {
			text = rest[:size]
		} else if kind == "BIN\x00" && chunk == nil {
			chunk = rest[:size]
		}
		rest = rest[size:]
	}
	if text == nil {
		return nil, nil, errors.New("damaged glTF: it has no JSON chunk")
	}
	return text, chunk, nil
}

func (f *File) buffer(index int) ([]byte, error) {
	if data, ok := f.buffers[index]; ok {
		return data, nil
	}
	buffer, err := item(f.doc.Buffers, index, "buffer")
	if err != nil {
		return nil, err
	}
	data := f.chunk
	switch {
	case strings.HasPrefix(buffer.URI, "data:"):
		_, encoded, _ := strings.Cut(buffer.URI, ";base64,")
		data, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	case buffer.URI != "":
		data, err = f.beside(buffer.URI)
	case index != 0 || data == nil:
		err = errors.New("it has no data")
	}
	if err != nil {
		return nil, fmt.Errorf("buffer %d: %w", index, err)
	}
	f.buffers[index] = data
	return data, nil
}

// beside reads a file in or under the glTF's own folder.
func (f *File) beside(uri string) ([]byte, error) {
	name, err := url.PathUnescape(uri)
	if err != nil {
		name = uri // some tools do not escape a percent sign
	}
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if !fs.ValidPath(name) || strings.Contains(name, ":") {
		return nil, fmt.Errorf("%.80q is outside the file's folder; put it beside the file, or export as .glb", uri)
	}
	data, err := asset.Read(f.files, path.Join(f.folder, name), f.bytesLeft)
	if err != nil {
		return nil, fmt.Errorf("%.80q: %w", name, err)
	}
	f.bytesLeft -= len(data)
	return data, nil
}

// spend is called before count groups of numbers are unpacked.
func (f *File) spend(count, width int) error {
	if count > f.numbersLeft/width {
		return fmt.Errorf("the file unpacks to more than the limit of %d numbers", maxNumbers)
	}
	f.numbersLeft -= count * width
	return nil
}
