package exfor

import (
	"fmt"
	"strings"
)

// bib reads a BIB section, and stops on its ENDBIB.
func (p *parser) bib() (Bib, *ParseError) {
	bib := make(Bib, 0, 8)
	var keyword, pointer string
	unclosed, datasets := 0, map[string]bool{} // by pointer
	for p.nextRecord(); p.line.keyword() != "ENDBIB"; {
		if p.atBoundary() {
			return nil, p.missing("ENDBIB")
		}
		// A pointer holds until the next pointer or keyword.
		if p.line.keyword() != "" {
			keyword, pointer = p.line.keyword(), ""
		}
		if p.line.pointer() != "" {
			pointer = p.line.pointer()
		}
		if keyword == "" {
			return nil, p.missing("a keyword")
		}

		item := Item{Keyword: keyword, Pointer: pointer}
		text := p.line.text()
		if strings.HasPrefix(text, "(") {
			start := p.cursor
			code, rest, closed := p.code()
			var err error
			switch {
			case closed:
				if item.Code, text = code, rest; keyword == "REACTION" {
					err = checkDataset(item, datasets)
				}
			// Without these two codes, the numbers could be taken for something they are not.
			case keyword == "REACTION" || keyword == "STATUS" || unclosed == maxUnclosed:
				err = fmt.Errorf("%w: the %s code is never closed", ErrSyntax, keyword)
			default:
				unclosed++
			}
			if err != nil {
				return nil, &ParseError{File: p.raw.File, Line: start.number, Column: fieldWidth + 1, Err: err}
			}
		}
		item.Text = p.freeText(text)
		bib = append(bib, item)
	}
	return bib, nil
}

// checkDataset refuses a REACTION code that is nested too deeply, or whose
// columns can't be told from another's. It adds the pointer to those seen.
func checkDataset(item Item, seen map[string]bool) error {
	if seen[item.Pointer] {
		return fmt.Errorf("%w: this REACTION code needs a pointer of its own", ErrSyntax)
	}
	seen[item.Pointer] = true
	depth := 1
	for _, c := range item.Code {
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth > MaxReactionDepth {
			return errTooDeep
		}
	}
	return nil
}

// continues reports whether the current line carries on the item above it.
func (p *parser) continues() bool {
	return !p.atEnd() && strings.TrimLeft(p.line.field(0), " ") == ""
}

// These bound the search for closing parentheses. Free text may begin with one
// that is never closed, but rarely; the longest codes are lists of authors.
const (
	maxUnclosed  = 20
	maxCodeLines = 500
)

// code reads from the parenthesis in column 12 to its match, and stops on that
// line, of which rest is what follows. Where there is no match it doesn't move.
func (p *parser) code() (code, rest string, closed bool) {
	start := p.cursor
	var above []string
	for depth := 0; len(above) < maxCodeLines; {
		text := strings.TrimLeft(p.line.text(), " ")
		for i := range len(text) {
			switch text[i] {
			case '(':
				depth++
			case ')':
				if depth--; depth == 0 {
					return (strings.Join(above, "") + text[:i])[1:], text[i+1:], true
				}
			}
		}
		above = append(above, text)
		if p.next(); !p.continues() {
			break
		}
	}
	p.cursor = start
	return "", "", false
}

// freeText joins first with the lines that carry it on, and stops on the next item.
func (p *parser) freeText(first string) string {
	lines := make([]string, 0, 8)
	for text := first; ; text = p.line.text() {
		if text = strings.TrimLeft(text, " "); text != "" {
			lines = append(lines, text)
		}
		if p.next(); !p.continues() || strings.HasPrefix(p.line.text(), "(") {
			return strings.Join(lines, " ")
		}
	}
}
