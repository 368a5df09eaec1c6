// Package table reads users' tables of measurements, curves and spectra as
// people save them. docs/config.md lists the headings and units.
//
// The header decides everything: the separator is the one that splits it into
// an energy and a value, and the units are those that it states.
package table

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/width"
)

// Limits on a table.
const (
	MaxRows      = 10_000_000
	maxLineBytes = 1 << 20
	maxPreamble  = 10_000 // lines above the first row
)

// An Error is a fault in a table, with its place.
type Error struct {
	File string
	Line int // zero where the fault is the whole file's
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// A reader gives the rows under the header. It holds its first error, so that a
// run of cells is checked once.
type reader struct {
	file     string
	quantity Quantity
	lines    *bufio.Scanner
	line     int
	err      error

	*header
	cells []string // of the current row
	marks decimalMarks

	quoted *bufio.Reader // reused by each row that has quotes
}

// read calls each on every row of a file.
func read(path string, quantity Quantity, each func(*reader)) (*header, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r := &reader{file: path, quantity: quantity, quoted: bufio.NewReader(nil)}
	r.lines = bufio.NewScanner(transform.NewReader(file, transform.Chain(unicode.BOMOverride(unicode.UTF8.NewDecoder()), width.Fold)))
	r.lines.Buffer(nil, maxLineBytes)
	r.lines.Split(scanAnyLines)

	more := r.findHeader()
	lastLine := r.line + MaxRows - 1
	tooLong := more && countLines(file) > lastLine
	for ; more && r.err == nil; more = r.next() {
		if tooLong || r.line > lastLine {
			r.failAt(lastLine+1, fmt.Errorf("more than %d rows", MaxRows))
		} else if r.checkWidth() {
			each(r)
		}
	}
	if r.err == nil {
		r.err = r.marks.check(r)
	}
	return r.header, r.err
}

func (r *reader) failf(format string, args ...any) { r.failAt(r.line, fmt.Errorf(format, args...)) }

func (r *reader) failAt(line int, err error) {
	if r.err == nil {
		r.err = &Error{r.file, line, err}
	}
}

// findHeader reads up to the first row. The header is the last line above it
// that names an energy and a value, whether or not it is a comment.
func (r *reader) findHeader() (found bool) {
	for r.line < maxPreamble {
		record, ok := r.nextRecord()
		if !ok {
			break
		}
		bare := strings.TrimLeft(strings.TrimPrefix(record, "//"), "#")
		if r.header != nil {
			if r.cells = r.split(record, r.separator); !isComment(record) && r.isRow() {
				r.failIf(r.header.line, r.check())
				return r.err == nil
			}
			if r.addUnits(r.split(bare, r.separator)) {
				continue
			}
		}
		if h := r.parseHeader(bare); h != nil {
			r.header = h
		}
	}
	if r.header != nil {
		r.failAt(r.header.line, errors.New("no rows of numbers follow the header"))
	}
	r.failAt(0, fmt.Errorf("no header names the energy and %s; a table is text, such as CSV, under a line like %q",
		r.quantity.name(), r.quantity.example()))
	return false
}

func (r *reader) failIf(line int, err error) {
	if err != nil {
		r.failAt(line, err)
	}
}

// isRow tells a row, even a faulty one, from text.
func (r *reader) isRow() bool {
	return startsLikeNumber(r.cell(energy)) || startsLikeNumber(r.cell(value))
}

// next moves to the next row. Notes may follow the last one, but text between
// rows may mean that those below are something else.
func (r *reader) next() bool {
	textLine := 0
	for {
		record, ok := r.nextRecord()
		if !ok {
			return false
		}
		r.cells = r.split(record, r.separator)
		switch {
		case len(r.cells) == 0 || isComment(record) || r.repeats(r.cells):
		case r.has(status) && r.cell(status) == LeftOut:
		case r.isRow() && textLine > 0:
			r.failAt(textLine, errors.New("text between the rows; begin a comment with #"))
			return false
		case r.isRow():
			return true
		case textLine == 0 && (!isBlank(r.cell(energy)) || !isBlank(r.cell(value))):
			textLine = r.line
		}
	}
}

func (r *reader) checkWidth() bool {
	switch want := len(r.columns); {
	case len(r.cells) > want && r.separator == ',':
		r.failf("%d cells under a header of %d; with decimal commas, separate the cells by semicolons", len(r.cells), want)
	case len(r.cells) > want:
		r.failf("%d cells under a header of %d", len(r.cells), want)
	case len(r.cells) < want && r.separator == ' ' && want > 3 && !r.lacksOnlyText():
		r.failf("%d cells under a header of %d, and blanks don't show which is missing; write - for it", len(r.cells), want)
	}
	return r.err == nil
}

func (r *reader) lacksOnlyText() bool {
	return !slices.ContainsFunc(r.columns[len(r.cells):], func(c column) bool { return c.role.numeric() })
}

// cell gives the row's text for a role: empty if it has no such column.
func (r *reader) cell(role role) string {
	if i := r.index[role]; i >= 0 && i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}
