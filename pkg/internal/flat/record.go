package flat

import (
	"reflect"
	"strings"
	"time"
	"unicode"
	"unsafe"

	"github.com/hindsight/hindsight/pkg/geom"
)

// Choice is how Go holds a Variant.
type Choice struct {
	Case  int
	Value unsafe.Pointer
}

const choiceSize = unsafe.Sizeof(Choice{})

// Of returns the layout of the exported fields of one of the library's own types. A field that is tagged
// `flat:"NAME"` has the type of that name among the game's: it is an [unsafe.Pointer] to such a value, a
// [Choice], a slice of either, or a string for [NewWords]. Of panics for a type that has no layout.
func Of[T any](games map[string]*Type) *Type { return layoutOf(reflect.TypeFor[T](), nil, games) }

func layoutOf(t reflect.Type, tagged *Type, games map[string]*Type) *Type {
	held := holding{size: t.Size(), duration: t == reflect.TypeFor[time.Duration]()}
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[Choice](), kind == reflect.String && tagged != nil:
		return tagged
	case kind == reflect.UnsafePointer:
		behind := *tagged
		behind.held.indirect = true
		return &behind
	case kind == reflect.Bool:
		return scalar(Bool, held)
	case kind == reflect.Float64, held.duration:
		return scalar(Float64, held)
	case kind == reflect.Float32:
		return scalar(Float32, held)
	case kind == reflect.Int32:
		return scalar(Int32, held)
	case kind >= reflect.Int && kind <= reflect.Uint64:
		held.unsigned = kind >= reflect.Uint
		return scalar(Count, held)
	case kind == reflect.String:
		return span(Text, nil, held)
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return span(Bytes, nil, held)
	case kind == reflect.Slice:
		return span(List, layoutOf(t.Elem(), tagged, games), held)
	case kind == reflect.Struct:
		var fields []Field
		for f := range t.Fields() {
			if f.IsExported() {
				typ := layoutOf(f.Type, games[f.Tag.Get("flat")], games)
				fields = append(fields, Field{Name: lowerCamel(f.Name), Type: typ, sources: []source{{offset: f.Offset, typ: typ}}})
			}
		}
		held.verbatim = t == reflect.TypeFor[geom.Vec3]() || t == reflect.TypeFor[geom.Quat]()
		return structOf(Identifier(t.Name()), fields, held)
	}
	panic("flat: no layout for " + t.String())
}

// lowerCamel turns "RenderDelay" into "renderDelay", "RTT" into "rtt" and "CAFile" into "caFile".
func lowerCamel(name string) string {
	capitals := strings.IndexFunc(name, unicode.IsLower)
	if capitals < 0 {
		return strings.ToLower(name)
	}
	capitals = max(capitals-1, 1)
	return strings.ToLower(name[:capitals]) + name[capitals:]
}
