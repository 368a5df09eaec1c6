package exfor

import (
	"errors"
	"io"
)

// A Reader parses the entries of a stream, one at a time.
type Reader struct {
	// OmitValues skips the rows of DATA tables, unchecked, for a caller that
	// wants only bibliography and headings. Their Values are then nil.
	OmitValues bool

	scanner *Scanner
}

// NewReader reads from r. The file's name is for errors.
func NewReader(r io.Reader, file string) *Reader { return &Reader{scanner: NewScanner(r, file)} }

// Read gives the next entry, which is the caller's to keep, or io.EOF after the last.
//
// An entry that comes with an error lacks its malformed subentries: the error
// joins a [ParseError] for each, and reading can go on. An error without an
// entry is final.
func (r *Reader) Read() (*Entry, error) {
	raw, err := r.scanner.Next()
	if err != nil {
		return nil, err
	}
	entry, faults := raw.parse(r.OmitValues)
	errs := make([]error, len(faults))
	for i, fault := range faults {
		errs[i] = fault
	}
	return entry, errors.Join(errs...)
}
