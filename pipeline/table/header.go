package table

import (
	"fmt"
	"slices"
	"strings"
)

// A header is the columns of a table, with what each holds.
type header struct {
	line      int
	separator rune
	columns   []column
	index     [roles]int // of the column, or −1
	written   []string   // its cells, as a row would split
}

func (h *header) has(role role) bool { return h.index[role] >= 0 }

// repeats reports whether a row is the header again, as in files that were joined.
func (h *header) repeats(cells []string) bool { return slices.Equal(cells, h.written) }

// parseHeader tries each separator, and gives nil if the line is no header.
func (r *reader) parseHeader(line string) *header {
	for _, separator := range "\t;,| " {
		h := &header{line: r.line, separator: separator, written: r.split(line, separator)}
		cells := h.written
		if separator == ' ' {
			cells = joinWords(cells, line)
		}
		for _, cell := range cells {
			h.columns = append(h.columns, parseColumn(cell))
		}
		if h.assign(r.quantity); h.has(energy) && h.has(value) {
			return h
		}
	}
	return nil
}

// joinWords puts together the words of each heading, where blanks also separate
// the headings. Wider gaps, if there are any, show where those end.
func joinWords(words []string, line string) (headings []string) {
	for heading := range strings.SplitSeq(strings.TrimSpace(line), "  ") {
		if heading = strings.TrimSpace(heading); heading != "" {
			headings = append(headings, heading)
		}
	}
	bracketed := func(heading string) int { return strings.Count(heading, "(") + strings.Count(heading, "[") }
	if len(headings) > 1 && !slices.ContainsFunc(headings, func(h string) bool { return bracketed(h) > 1 || strings.Count(h, "_") > 0 && strings.Contains(h, " ") }) {
		return headings
	}
	headings = nil
	for _, word := range words {
		lower := strings.ToLower(word)
		_, isUnit := units[strings.Trim(lower, "/")]
		if last := len(headings) - 1; last >= 0 && (isUnit || strings.ContainsAny(word[:min(1, len(word))], "([/") || lower == "section" || lower == "in") {
			headings[last] += " " + word
		} else {
			headings = append(headings, word)
		}
	}
	return headings
}

// addUnits reads a line of units under the header, and reports whether it is one.
func (r *reader) addUnits(cells []string) bool {
	bare := func(cell string) string { return strings.Trim(cell, "()[]") }
	if len(cells) > len(r.columns) || len(cells) <= r.index[energy] || units[strings.ToLower(bare(cells[r.index[energy]]))].dimension != energyUnit {
		return false
	}
	for i, cell := range cells {
		if !isBlank(cell) {
			r.columns[i] = parseColumn(r.columns[i].text + " (" + bare(cell) + ")")
		}
	}
	r.assign(r.quantity)
	return true
}

// assign settles the roles that depend on the other columns.
func (h *header) assign(quantity Quantity) {
	named := func(role role) bool {
		return slices.ContainsFunc(h.columns, func(c column) bool { return c.named == role })
	}
	for role := range h.index {
		h.index[role] = -1
	}
	last := unused
	for i := range h.columns {
		c := &h.columns[i]
		switch c.role = c.named; {
		case c.role == flux && quantity == Spectrum:
			c.role = value
		case c.role == flux, c.role == value && quantity == Spectrum && c.unit.dimension == area:
			c.role = unused
		case c.role == anyUnc && last == energy && c.unit.dimension != area:
			c.role = energyUnc
		case c.role == anyUnc:
			c.role = totalUnc
		case c.role != unused:
		case c.unit.dimension == energyUnit && !named(energy):
			c.role = energy
		case c.unit.dimension == area && quantity != Spectrum && !named(value),
			quantity == Spectrum && len(h.columns) == 2 && c.unit.dimension != area && named(energy) && !startsLikeNumber(c.text):
			c.role = value
		}
		if strings.Trim(c.text, "±+/- ") == "" && c.named == anyUnc && (last == energy || last == value) {
			c.unit = h.columns[i-1].unit // a bare ± carries on from the number before it
		}
		if quantity != measurements && c.role != energy && c.role != value && c.role != reaction {
			c.role = unused
		}
		if last = c.role; !h.has(c.role) {
			h.index[c.role] = i
		}
	}
}

// check refuses a header that leaves a meaning in doubt.
func (h *header) check() error {
	for i := range h.columns {
		c := &h.columns[i]
		switch first := h.index[c.role]; {
		case !c.role.numeric():
		case first != i:
			return fmt.Errorf("both %q and %q seem to hold %s; remove or rename one", h.columns[first].text, c.text, c.role)
		case c.role == energy && c.centreOfMass:
			return fmt.Errorf("%q is in the centre of mass; give the projectile's energy in the laboratory", c.text)
		}
	}
	return nil
}

// ignored lists the headings without a role that have a unit, or a number in the given row.
func (h *header) ignored(row []string) (headings []string) {
	for i, c := range h.columns {
		if c.role == unused && (c.unit.dimension != noUnit || i < len(row) && isNumber(row[i])) {
			headings = append(headings, c.text)
		}
	}
	return headings
}
