package flat

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/column"
	"github.com/hindsight/hindsight/pkg/wire"
)

// maxEnum bounds the values of an integer type that is given names.
const maxEnum = 256

// Declare returns the layout of the fields that a game declares. A nil declaration has none.
func Declare[T any](name string, declare func(*T, *wire.Fields)) (*Type, error) {
	probe := new(T)
	list := column.NewList(probe)
	if declare != nil {
		declare(probe, (*wire.Fields)(list))
	}
	return Declared(name, reflect.TypeFor[T](), list)
}

// Declared is [Declare] for a declaration that has been run on a value of the owner type.
func Declared(name string, owner reflect.Type, list *column.List) (*Type, error) {
	if err := list.Err(); err != nil {
		return nil, fmt.Errorf("%s: %w", owner, err)
	}
	var fields []Field
	held := holding{size: owner.Size()}
	for rest := list.Columns(); len(rest) > 0; {
		c := &rest[0]
		if c.Kind == column.Int && c.Size == 0 && c.Attached == nil {
			rest = rest[1:] // it stands for no field
			continue
		}
		field, taken, err := fieldOf(name, owner, rest)
		if err != nil {
			return nil, err
		}
		from := source{c.Offset, c.Kinds, field.Type}
		if rest = rest[taken:]; c.Selects {
			held.selector = &from
		}
		at := slices.IndexFunc(fields, func(f Field) bool { return f.Name == field.Name })
		if at < 0 {
			at, fields = len(fields), append(fields, field)
		} else if !alike(fields[at].Type, field.Type) {
			return nil, fmt.Errorf("%s: two fields of different types are named %q; other languages need a name for each", owner, field.Name)
		}
		fields[at].sources = append(fields[at].sources, from)
	}
	return structOf(name, fields, held), nil
}

func alike(a, b *Type) bool {
	return string(a.appendJSON(nil)) == string(b.appendJSON(nil))
}

// fieldOf returns the field that starts at the first column, and how many columns it has.
func fieldOf(prefix string, owner reflect.Type, columns []column.Column) (field Field, taken int, err error) {
	c := &columns[0]
	field, taken = Field{Name: c.Name, Lasting: c.Kind == column.Angle || c.Kind == column.Rotation}, 1
	stem, isFirstPart := strings.CutSuffix(c.Name, ".x")
	switch {
	case c.Attached != nil:
		field.Type, err = attachedType(prefix+Identifier(c.Name), goTypeAt(owner, c.Offset), c.Attached)
	case c.Kind == column.Rotation:
		field.Name, field.Type, taken = stem, Of[geom.Quat](nil), 4
	case c.Smooth() && isFirstPart && continues(columns, stem):
		field.Name, field.Type, taken = stem, Of[geom.Vec3](nil), 3
	case c.Smooth():
		field.Type = scalar(Float64, holding{size: 8})
	case c.Kind == column.Int:
		field.Type, err = integerType(prefix+Identifier(c.Name), goTypeAt(owner, c.Offset), c)
	default:
		field.Type, field.Press = scalar(Bool, holding{size: 1}), c.Kind == column.Press
	}
	return field, taken, err
}

// continues reports whether the y and z of a vector follow its x.
func continues(columns []column.Column, stem string) bool {
	return len(columns) >= 3 && columns[1].Name == stem+".y" && columns[2].Name == stem+".z" &&
		columns[1].Offset == columns[0].Offset+8 && columns[2].Offset == columns[0].Offset+16
}

func attachedType(name string, goType reflect.Type, a *column.Attachment) (*Type, error) {
	switch a.Form {
	case column.Text:
		return span(Text, nil, holding{}), nil
	case column.Bytes:
		return span(Bytes, nil, holding{}), nil
	}
	item, err := Declared(name+"Item", goType.Elem(), a.Item)
	return span(List, item, holding{slices: a.Slices}), err
}

func integerType(name string, goType reflect.Type, c *column.Column) (t *Type, err error) {
	held := holding{size: uintptr(c.Size), unsigned: c.Unsigned}
	switch {
	case c.Wide == nil:
		t = scalar(Int32, held)
		if t.Names, err = namesOf(goType, c); t.Names != nil {
			t.Kind, t.Name = Enum, name
		}
		return t, err
	case goType == reflect.TypeFor[wire.ID]() || fitsFloat(c):
		return scalar(Count, held), nil
	case c.Unsigned:
		return scalar(Uint64, held), nil
	}
	return scalar(Int64, held), nil
}

func fitsFloat(c *column.Column) bool {
	const exact = 1 << 53
	if c.Unsigned {
		return c.Wide.Highest < exact
	}
	return int64(c.Wide.Lowest) > -exact && int64(c.Wide.Highest) < exact
}

// namesOf returns what a type's String method calls each value from 0 up, if those are distinct words.
func namesOf(goType reflect.Type, c *column.Column) (names []string, err error) {
	defer func() {
		if recover() != nil {
			names, err = nil, fmt.Errorf("field %q: %s's String method has no name for %d, which is in the field's range", c.Name, goType, len(names))
		}
	}()
	if c.Min < 0 || c.Max >= maxEnum {
		return nil, nil
	}
	value := reflect.New(goType)
	named, ok := value.Interface().(fmt.Stringer)
	if !ok {
		return nil, nil
	}
	for n := range int64(c.Max) + 1 {
		storeInt(value.UnsafePointer(), goType.Size(), n)
		name := named.String()
		if !isWords(name) || slices.Contains(names, name) {
			return nil, nil
		}
		names = append(names, name)
	}
	return names, nil
}

func isWords(name string) bool {
	for i, r := range name {
		if !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r) && !strings.ContainsRune("_- ", r)) {
			return false
		}
	}
	return name != ""
}

// goTypeAt returns the type of the innermost field at an offset.
func goTypeAt(t reflect.Type, offset uintptr) reflect.Type {
	switch t.Kind() {
	case reflect.Array:
		return goTypeAt(t.Elem(), offset%t.Elem().Size())
	case reflect.Struct:
		for f := range t.Fields() {
			if offset >= f.Offset && offset < f.Offset+f.Type.Size() {
				return goTypeAt(f.Type, offset-f.Offset)
			}
		}
	}
	return t
}

// Identifier makes of a declared name, such as "last_hit", a part of a type's name: "LastHit".
func Identifier(name string) string {
	var out []rune
	startsWord := true
	for _, r := range name {
		usable := unicode.IsLetter(r) || unicode.IsDigit(r)
		if usable && startsWord {
			r = unicode.ToUpper(r)
		}
		if startsWord = !usable; usable {
			out = append(out, r)
		}
	}
	return string(out)
}
