package exfor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Parse gives the entry without its malformed subentries, and a fault for each
// of those. The entry's strings share memory with the text.
func (raw Raw) Parse() (*Entry, []*ParseError) { return raw.parse(false) }

// maxFaults bounds the report on one entry, which has at most 999 subentries.
const maxFaults = 1000

// A parser walks the lines of one entry.
type parser struct {
	raw        Raw
	omitValues bool
	cursor
}

// A cursor is a place in the text. Copying it marks the place.
type cursor struct {
	line       record
	number     int // of the line in its file
	start, end int // the line's bytes, with its newline
}

// next moves to the following line. Past the end, the line is empty.
func (p *parser) next() {
	rest := p.raw.Text[p.end:]
	length := strings.IndexByte(rest, '\n')
	if length < 0 {
		length = len(rest)
	}
	p.line, p.start, p.end = record(rest[:length]), p.end, p.end+min(length+1, len(rest))
	p.number++
}

func (p *parser) atEnd() bool { return p.start == len(p.raw.Text) }

// nextRecord moves to the following line that isn't empty.
func (p *parser) nextRecord() {
	for p.next(); p.line == "" && !p.atEnd(); {
		p.next()
	}
}

// atBoundary reports whether the line can't be part of a subentry's body.
func (p *parser) atBoundary() bool {
	if p.line == "" || p.line[0] < 'E' {
		return p.atEnd()
	}
	keyword := p.line.keyword()
	return keyword == "SUBENT" || keyword == "NOSUBENT" || keyword == "ENDENTRY"
}

func (p *parser) fault(column int, format string, args ...any) *ParseError {
	kind, line := ErrSyntax, p.number
	if p.atEnd() {
		kind, line = ErrTruncated, line-1
	}
	return &ParseError{File: p.raw.File, Line: line, Column: column, Err: fmt.Errorf("%w: %s", kind, fmt.Sprintf(format, args...))}
}

// missing is the fault of finding some other line where a record was due.
func (p *parser) missing(wanted string) *ParseError {
	if p.atEnd() {
		return p.fault(0, "the text ends where %s is due", wanted)
	}
	return p.fault(0, "found %q where %s is due", p.line.columns(0, 2*fieldWidth), wanted)
}

func (raw Raw) parse(omitValues bool) (*Entry, []*ParseError) {
	p := &parser{raw: raw, omitValues: omitValues, cursor: cursor{number: raw.Line - 1}}
	p.next()
	entry := &Entry{ID: raw.ID, Date: p.line.date(), Withdrawn: p.line.keyword() == "NOENTRY"}
	if entry.Withdrawn {
		return entry, nil
	}

	var faults []*ParseError
	seen := map[string]bool{}
	for p.nextRecord(); !p.atEnd() && p.line.keyword() != "ENDENTRY" && len(faults) < maxFaults; {
		start := p.start
		if fault := p.member(entry, seen); fault != nil {
			faults = append(faults, fault)
			for p.start == start || !p.atBoundary() {
				p.next()
			}
		}
	}
	if p.atEnd() && (len(faults) == 0 || faults[len(faults)-1].Line < p.number-1) {
		faults = append(faults, p.missing("ENDENTRY"))
	}
	slices.SortFunc(entry.Subentries, func(a, b *Subentry) int { return cmp.Compare(a.ID, b.ID) })
	return entry, faults
}

// member adds the subentry or deletion at the current line to the entry, and moves past it.
func (p *parser) member(entry *Entry, seen map[string]bool) *ParseError {
	head := p.cursor
	keyword, id := head.line.keyword(), head.line.n1()
	switch {
	case keyword != "SUBENT" && keyword != "NOSUBENT":
		return p.missing("SUBENT or ENDENTRY")
	case !isSubentryOf(id, entry.ID):
		return p.fault(fieldWidth+1, "%q is not the number of a subentry of %s", id, entry.ID)
	case seen[id]:
		return p.fault(fieldWidth+1, "%s appears twice in its entry, and only the first is read", id)
	}
	seen[id] = true

	// The IAEA's master files write some deletions as a SUBENT with no body.
	if p.nextRecord(); keyword == "NOSUBENT" || p.atBoundary() && !p.atEnd() {
		entry.Deleted = append(entry.Deleted, id)
		return nil
	}
	subentry := &Subentry{ID: id, Date: cmp.Or(head.line.date(), entry.Date)}
	if fault := p.body(subentry); fault != nil {
		fault.Subentry = id
		return fault
	}
	subentry.Text = p.raw.Text[head.start:p.end]
	entry.Subentries = append(entry.Subentries, subentry)
	p.nextRecord()
	return nil
}

// body reads a subentry's sections, and stops on its ENDSUBENT.
func (p *parser) body(s *Subentry) *ParseError {
	sections := []struct {
		name string
		read func() *ParseError
	}{
		{"BIB", func() (fault *ParseError) { s.Bib, fault = p.bib(); return }},
		{"COMMON", func() (fault *ParseError) { s.Common, fault = p.table("COMMON"); return }},
		{"DATA", func() (fault *ParseError) { s.Data, fault = p.table("DATA"); return }},
	}
	for _, section := range sections {
		switch p.line.keyword() {
		case section.name:
			if fault := section.read(); fault != nil {
				return fault
			}
			p.nextRecord()
		case "NO" + section.name:
			p.nextRecord()
		}
	}
	if p.line.keyword() != "ENDSUBENT" {
		return p.missing("the next section or ENDSUBENT")
	}
	return nil
}
