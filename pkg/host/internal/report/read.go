package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
)

// maxLine leaves room for a room record with thousands of walls.
const maxLine = 1 << 20

// ErrDamaged marks the error for a record that cannot be read, which Summary.SkipDamaged passes over.
var ErrDamaged = errors.New("damaged record")

var errTooLong = fmt.Errorf("the line is longer than %d MiB", maxLine>>20)

var (
	// ourKeys tells a piece of a record from another program's text.
	ourKeys = regexp.MustCompile(`["'“](ts|msg|level|shooter|shot|verdict|rewind_ms|hitboxes|\w+_verdict|\w+_pos|\w+_m)\\?["'”] ?:`)
	// recordStart matches a line that opens an object, alone or after a Compose prefix.
	recordStart = regexp.MustCompile(`^([^{]*\| *)?\s*\{\s*("|$)`)
	// recordEnd matches the last members of an object whose start is gone.
	recordEnd = regexp.MustCompile(`^[^{]*(":|\])[^{ ]*\}\s*$`)
)

// handler takes what a logReader finds.
type handler interface {
	record(f *fields) error
	// damaged may return nil to carry on past the record.
	damaged(err error) error
	note(text string)
}

// logReader finds the records in one log, among prefixes, colours and other programs' lines.
type logReader struct {
	name    string
	to      handler
	decoder recordDecoder
	fields  fields
	found   int // records, damaged ones included
	foreign int // lines with something else on them
	// cutAt is the line of a record that stopped short. It is damage only if another record follows.
	cutAt int
}

func readLog(name string, r io.Reader, to handler) error {
	lines, err := newLineReader(r, maxLine)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	l := logReader{name: name, to: to}
	for {
		line, err := lines.next()
		switch {
		case errors.Is(err, io.EOF):
			return l.finish()
		case errors.Is(err, io.ErrUnexpectedEOF):
			to.note(fmt.Sprintf("%s: the compressed data is cut off; any later records are missing.", name))
			return l.finish()
		case err != nil:
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := l.line(line); err != nil {
			return err
		}
	}
}

func (l *logReader) line(line textLine) error {
	foundBefore := l.found
	damage := errTooLong
	if !line.TooLong {
		damage = l.records(line.Text, true)
	}
	if damage != nil {
		l.found++
	}
	if l.found == foundBefore {
		if len(bytes.TrimSpace(line.Text)) > 0 {
			l.foreign++
		}
		return nil
	}
	if cutAt := l.cutAt; cutAt != 0 {
		l.cutAt = 0
		if err := l.damaged(cutAt, errCutShort); err != nil {
			return err
		}
	}
	switch {
	case damage == nil:
		return nil
	case string(bytes.TrimSpace(line.Text)) == "{" && !line.Unended:
		damage = errors.New("a record must be on one line, as `jq -c` writes it")
	case errors.Is(damage, errCutShort):
		l.cutAt = line.Number
		return nil
	}
	return l.damaged(line.Number, damage)
}

func (l *logReader) damaged(line int, cause error) error {
	return l.to.damaged(fmt.Errorf("%s: line %d: %w: %w", l.name, line, ErrDamaged, cause))
}

// records hands on each record in text. There may be several, where a line ending was lost.
func (l *logReader) records(text []byte, mayUnwrap bool) error {
	for at := 0; at < len(text); {
		start := objectStart(text, at)
		if start < 0 {
			return checkForeign(text[at:])
		}
		if bytes.IndexByte(text[at:start], '"') >= 0 || bytes.IndexByte(text[at:start], 0) >= 0 {
			if err := checkForeign(text[at:start]); err != nil {
				return err
			}
		}
		end, err := l.decoder.decode(text, start, &l.fields)
		if err != nil {
			if ourKeys.Match(text[at:]) || recordStart.Match(text[at:]) {
				return err
			}
			break
		}
		if err := l.record(mayUnwrap); err != nil {
			return err
		}
		at = end
	}
	return nil
}

func (l *logReader) record(mayUnwrap bool) error {
	switch f := &l.fields; {
	case f.Msg != nil:
		l.found++
		return l.to.record(f)
	case f.Shooter != nil && f.Shot != nil:
		return errors.New("the record has no msg")
	case f.Log != nil && mayUnwrap:
		// Docker's own log files hold each line as a string.
		return l.records(bytes.TrimSpace(unquote(f.Log)), false)
	}
	return nil
}

// objectStart finds a brace with a quote after it. Braces in prose seldom have one.
func objectStart(text []byte, at int) int {
	for {
		brace := bytes.IndexByte(text[at:], '{')
		if brace < 0 {
			return -1
		}
		at += brace + 1
		if bytes.HasPrefix(bytes.TrimLeft(text[at:], " \t"), []byte{'"'}) {
			return at - 1
		}
	}
}

// checkForeign makes sure that text which is to be ignored is not what is left of a record.
func checkForeign(text []byte) error {
	switch {
	case bytes.IndexByte(text, 0) >= 0:
		return errors.New("zero bytes, as a crash leaves in a log; or this is not UTF-8, nor UTF-16 with a byte-order mark")
	case !bytes.ContainsAny(text, `{}":`):
		return nil
	case recordStart.Match(text):
		return errCutShort
	case ourKeys.Match(text), recordEnd.Match(text):
		return errors.New("part of a record, without the `{\"` that starts one")
	}
	return nil
}

func (l *logReader) finish() error {
	switch {
	case l.cutAt != 0:
		l.to.note(fmt.Sprintf("%s: line %d: the last record is cut off and was left out.", l.name, l.cutAt))
	case l.found == 0 && l.foreign > 0:
		return fmt.Errorf("%s: no log records; expected JSON lines with a msg, as the server and the client write", l.name)
	case l.found == 0:
		l.to.note(l.name + " is empty.")
	}
	return nil
}
