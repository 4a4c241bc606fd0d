package level

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"strconv"
	"strings"
	"unicode"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/asset"
)

const (
	maxLine     = 1 << 20
	maxVertices = 3 * maxTriangles
)

// tidy also drops the byte-order marks inside files that were joined end to end, and DOS's end-of-file mark.
var tidy = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\x1a", "")

// objReader goes through a file twice, since a face may come before its vertices.
type objReader struct {
	vertices  []point
	triangles int

	passed   int // vertices above the current line, from which negative indices count back
	material string
	polygon  polygon
	into     *builder
}

func readOBJ(b *builder, files fs.FS, name string) error {
	data, err := asset.Read(files, name, MaxBytes)
	if err != nil {
		return err
	}
	if data, err = asset.Text(data); err != nil {
		return err
	}
	text := tidy.Replace(string(data))
	if strings.ContainsRune(text, 0) {
		return errors.New("this is not text in UTF-8, nor in UTF-16 with a byte-order mark; export it as Wavefront OBJ")
	}
	r := objReader{into: b}
	if err := eachStatement(text, r.survey); err != nil {
		return err
	}
	if err := b.reserve(r.triangles); err != nil {
		return err
	}
	return eachStatement(text, r.build)
}

// eachStatement joins lines that end in a backslash, and passes over comments and empty lines.
func eachStatement(text string, visit func(keyword, rest string) error) error {
	var joined []byte
	number := 0
	for line := range strings.Lines(text) {
		if number++; len(joined)+len(line) > maxLine {
			return fmt.Errorf("line %d: longer than the limit of %d bytes", number, maxLine)
		}
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
			continue
		}
		if start, ok := strings.CutSuffix(line, `\`); ok {
			joined = append(append(joined, start...), ' ')
			continue
		}
		if len(joined) > 0 {
			line, joined = strings.TrimSpace(string(joined)+line), joined[:0]
		}
		if line == "" {
			continue
		}
		end := strings.IndexFunc(line, unicode.IsSpace)
		if end < 0 {
			end = len(line)
		}
		if err := visit(strings.ToLower(line[:end]), line[end:]); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	if len(joined) > 0 {
		return fmt.Errorf("line %d: the file is cut off after a backslash", number)
	}
	return nil
}

// words yields what comes before any comment.
func words(rest string) iter.Seq[string] {
	rest, _, _ = strings.Cut(rest, "#")
	return strings.FieldsSeq(rest)
}

func (r *objReader) survey(keyword, rest string) error {
	switch keyword {
	case "v":
		return r.vertex(rest)
	case "f", "fo":
		corners := 0
		for range words(rest) {
			corners++
		}
		if corners < 3 || corners > maxCorners {
			return fmt.Errorf("a face has %d corners, and must have from 3 to %d", corners, maxCorners)
		}
		if r.triangles += corners - 2; r.triangles > maxTriangles {
			return errTooMany
		}
	case "surf":
		return errors.New("free-form surfaces (NURBS) are not supported; convert them to a mesh before exporting")
	case "call":
		return errors.New("calling another file is not supported; export the level as one file")
	default:
		if strings.Trim(keyword, "abcdefghijklmnopqrstuvwxyz_2") != "" || keyword[0] < 'a' {
			return fmt.Errorf("%.20q is not an OBJ statement", keyword)
		}
	}
	return nil
}

// vertex passes over a weight or a colour after the coordinates.
func (r *objReader) vertex(rest string) error {
	var xyz [3]float64
	count := 0
	for word := range words(rest) {
		value, err := strconv.ParseFloat(word, 32)
		if err != nil {
			return fmt.Errorf("%.20q is not a number; OBJ has a decimal point, and spaces between numbers", word)
		}
		xyz[count] = value
		if count++; count == len(xyz) {
			break
		}
	}
	if count < len(xyz) {
		return fmt.Errorf("a vertex has %d of its 3 coordinates", count)
	}
	if len(r.vertices) == maxVertices {
		return fmt.Errorf("more than the limit of %d vertices", maxVertices)
	}
	p, err := narrow(geom.Vec3{X: xyz[0], Y: -xyz[2], Z: xyz[1]})
	r.vertices = append(r.vertices, p)
	return err
}

func (r *objReader) build(keyword, rest string) (err error) {
	switch keyword {
	case "v":
		r.passed++
	case "usemtl":
		name, _, _ := strings.Cut(rest, " # ")
		r.material, err = asset.Name(strings.Clone(strings.TrimSpace(name))) // so that the file's text can be freed
	case "f", "fo":
		err = r.face(rest)
	}
	return err
}

func (r *objReader) face(rest string) error {
	r.polygon.corners = r.polygon.corners[:0]
	for word := range words(rest) {
		position, _, _ := strings.Cut(word, "/")
		index, err := strconv.Atoi(position)
		if index < 0 {
			index += r.passed + 1
		}
		if err != nil || index < 1 || index > len(r.vertices) {
			return fmt.Errorf("a face names vertex %.20q, and the file has vertices 1 to %d", position, len(r.vertices))
		}
		r.polygon.corners = append(r.polygon.corners, r.vertices[index-1].vec())
	}
	return r.polygon.cut(func(corners [3]geom.Vec3) error { return r.into.add(corners, r.material) })
}
