package config

import (
	"fmt"
	"strings"
)

// A document finds the line of a key. The TOML library keeps one position for
// all the keys of one name in an array of tables, which won't do for rules.
type document struct {
	path    string
	lines   []string
	headers map[string][]int // the indices of the lines that open each table
}

func newDocument(path, text string) *document {
	d := &document{path: path, lines: strings.Split(text, "\n"), headers: map[string][]int{}}
	for i, line := range d.lines {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
			name, _, _ := strings.Cut(line, "]")
			name = strings.Trim(name, `[ "'`)
			d.headers[name] = append(d.headers[name], i)
		}
	}
	return d
}

// header gives the index of the line that opens the nth table of a name, or 0 if it is written inline.
func (d *document) header(name string, n int) int {
	if n < len(d.headers[name]) {
		return d.headers[name][n]
	}
	return 0
}

// place gives "file:line" for the first line, from an index on, that sets a key or opens its table.
func (d *document) place(from int, key string) string {
	for i := from; i < len(d.lines); i++ {
		rest, ok := strings.CutPrefix(strings.TrimLeft(d.lines[i], " \t[\"'"), key)
		if ok && strings.IndexAny(strings.TrimLeft(rest, " \t\"'"), "=.]") == 0 {
			from = i
			break
		}
	}
	return fmt.Sprintf("%s:%d", d.path, from+1)
}
