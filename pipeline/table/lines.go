package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
)

// countLines counts line feeds without moving in the file, so that a table past
// the limit is refused before it is parsed. For a pipe it gives zero.
func countLines(file io.ReaderAt) (lines int) {
	buffer := make([]byte, 64<<10)
	for offset := int64(0); lines <= MaxRows+maxPreamble; offset += int64(len(buffer)) {
		n, err := file.ReadAt(buffer, offset)
		if lines += bytes.Count(buffer[:n], []byte{'\n'}); err != nil {
			break
		}
	}
	return lines
}

// scanAnyLines ends a line at LF, CRLF or CR.
func scanAnyLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

func (r *reader) nextLine() (string, bool) {
	if r.lines.Scan() {
		r.line++
		return r.lines.Text(), true
	}
	if err := r.lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		r.failAt(r.line+1, fmt.Errorf("a line of more than %d bytes", maxLineBytes))
	} else if err != nil {
		r.failAt(0, err)
	}
	return "", false
}

// nextRecord joins the lines over which a quoted cell runs.
func (r *reader) nextRecord() (string, bool) {
	const mostLines = 50
	text, ok := r.nextLine()
	for first := r.line; ok && opensQuote(text) && !isComment(text); {
		more, found := r.nextLine()
		if !found || r.line-first > mostLines {
			r.failAt(first, errors.New("a quoted cell is never closed"))
			return "", false
		}
		text += " " + more
	}
	return text, ok
}

// opensQuote tells an unclosed cell from an inch mark inside one.
func opensQuote(text string) bool {
	if strings.Count(text, `"`)%2 == 0 {
		return false
	}
	text = strings.ReplaceAll(text, `""`, "")
	i := strings.LastIndexByte(text, '"')
	return i == 0 || i > 0 && strings.IndexByte(",;\t|", text[i-1]) >= 0
}

func isComment(line string) bool {
	line = strings.TrimLeft(line, " \t")
	for _, failed := range [...]string{"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"} {
		if strings.HasPrefix(line, failed) { // a spreadsheet's formula
			return false
		}
	}
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, `"#`) || strings.HasPrefix(line, "//")
}

// split cuts a record into trimmed cells, without the empty ones at its end.
func (r *reader) split(record string, separator rune) []string {
	var cells []string
	switch {
	case separator == ' ' && !strings.Contains(record, `"`):
		return strings.Fields(record)
	case !strings.Contains(record, `"`):
		cells = strings.Split(record, string(separator))
	default:
		r.quoted.Reset(strings.NewReader(strings.TrimRight(record, " ")))
		parser := csv.NewReader(r.quoted)
		parser.Comma, parser.LazyQuotes, parser.TrimLeadingSpace = separator, true, separator != '\t'
		cells, _ = parser.Read() // one lazily quoted line can't fail
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}
