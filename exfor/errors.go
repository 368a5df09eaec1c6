package exfor

import (
	"errors"
	"fmt"
	"strings"
)

// Limits on the input, far above anything in the library.
const (
	MaxLineBytes  = 4 << 10
	MaxEntryBytes = 512 << 20
)

// The kinds of [ParseError], for errors.Is.
var (
	ErrNotEXFOR  = errors.New("not EXFOR")
	ErrTruncated = errors.New("cut short")
	ErrLimit     = errors.New("over the limit")
	ErrSyntax    = errors.New("malformed")
)

// A ParseError is a fault in the text, with its place.
type ParseError struct {
	File     string
	Line     int    // from 1; zero where the fault is the whole file's
	Column   int    // from 1; zero where the fault is the whole line's
	Subentry string // the subentry that was skipped for it, if any
	Err      error
}

// Error gives "file:line:column: subentry ID: message", less the parts that don't apply.
func (e *ParseError) Error() string {
	var b strings.Builder
	b.WriteString(e.File)
	for _, n := range []int{e.Line, e.Column} {
		if n > 0 {
			fmt.Fprintf(&b, ":%d", n)
		}
	}
	if e.Subentry != "" {
		b.WriteString(": subentry " + e.Subentry)
	}
	return b.String() + ": " + e.Err.Error()
}

func (e *ParseError) Unwrap() error { return e.Err }
