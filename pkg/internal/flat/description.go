package flat

import (
	"fmt"
	"slices"
)

// Version rises when a reader of an earlier description would misread this one's buffers.
const Version = 1

// Description is all that another language needs to know of a game's client. Package encoding/json reads it.
type Description struct {
	Version       int
	Weapons, Bots []string
	// Types has the layout of every buffer that crosses, by what it is for: "frame", "input" and so on.
	Types []Field
}

// Type returns one of the Types, or nil.
func (d *Description) Type(name string) *Type {
	if at := slices.IndexFunc(d.Types, func(f Field) bool { return f.Name == name }); at >= 0 {
		return d.Types[at].Type
	}
	return nil
}

// JSON is written out here, since package encoding/json would add a tenth to a browser's download.
func (d *Description) JSON() []byte {
	out := fmt.Appendf(nil, `{"version":%d`, d.Version)
	out = appendList(out, "weapons", d.Weapons, appendText)
	out = appendList(out, "bots", d.Bots, appendText)
	return append(appendList(out, "types", d.Types, appendField), '}')
}

// UnmarshalText reads a kind's name.
func (k *Kind) UnmarshalText(name []byte) error {
	at := slices.Index(kindNames[:], string(name))
	if at < 0 {
		return fmt.Errorf("there is no kind of field %q", name)
	}
	*k = Kind(at)
	return nil
}

func (t *Type) appendJSON(out []byte) []byte {
	out = fmt.Appendf(out, `{"kind":"%s","size":%d,"align":%d,"name":`, kindNames[t.Kind], t.Size, t.Align)
	switch out = appendText(out, t.Name); t.Kind {
	case Struct, Variant:
		out = appendList(out, "fields", t.Fields, appendField)
	case Enum:
		out = appendList(out, "names", t.Names, appendText)
	case List:
		out = t.Item.appendJSON(append(out, `,"item":`...))
	}
	return append(out, '}')
}

func appendField(out []byte, f Field) []byte {
	out = appendText(append(out, `{"name":`...), f.Name)
	out = fmt.Appendf(out, `,"offset":%d,"lasting":%t,"press":%t,"type":`, f.Offset, f.Lasting, f.Press)
	return append(f.Type.appendJSON(out), '}')
}

func appendList[T any](out []byte, key string, items []T, appendItem func([]byte, T) []byte) []byte {
	out = fmt.Appendf(out, `,"%s":[`, key)
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendItem(out, item)
	}
	return append(out, ']')
}

func appendText(out []byte, text string) []byte {
	out = append(out, '"')
	for _, r := range text {
		if r < ' ' || r == '"' || r == '\\' {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = append(out, string(r)...)
		}
	}
	return append(out, '"')
}
