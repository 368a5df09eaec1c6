package exfor

import (
	"strconv"
	"strings"
)

// table reads a COMMON or DATA section, and stops on its END record.
func (p *parser) table(section string) (*Table, *ParseError) {
	head := p.cursor
	columns, err := strconv.Atoi(head.line.n1())
	if err != nil || columns < 1 || columns > len(p.raw.Text) {
		return nil, p.fault(fieldWidth+1, "%q is not a number of columns", head.line.n1())
	}
	rows := 1
	if section == "DATA" {
		if rows, err = strconv.Atoi(head.line.n2()); err != nil || rows < 0 || rows > len(p.raw.Text) {
			return nil, p.fault(2*fieldWidth+1, "%q is not a number of rows", head.line.n2())
		}
	}

	// Headings, units and each row wrap after six fields. A line of blank fields
	// is empty, so only the counts tell which column a field belongs to.
	lines, endKeyword := 0, "END"+section
	for p.next(); !strings.HasPrefix(string(p.line), endKeyword); p.next() {
		if lines++; p.atBoundary() {
			return nil, p.missing(endKeyword)
		}
	}
	end := p.cursor
	p.cursor = head
	if wanted := (2 + rows) * ((columns + fieldsPerLine - 1) / fieldsPerLine); lines != wanted {
		return nil, p.fault(0, "%s with %d columns and %d rows takes %d lines, but has %d", section, columns, rows, wanted, lines)
	}

	table := &Table{Columns: make([]Column, columns), Rows: rows}
	fault := p.heads(table.Columns)
	if fault == nil && (section != "DATA" || !p.omitValues) {
		fault = p.values(table)
	}
	if fault != nil {
		return nil, fault
	}
	p.cursor = end
	return table, nil
}

func (p *parser) heads(columns []Column) *ParseError {
	for i := range columns {
		field := record(p.nextField(i))
		if columns[i].Heading, columns[i].Pointer = strings.TrimSpace(field.keyword()), field.pointer(); columns[i].Heading == "" {
			return p.fault(firstColumn(i), "column %d has no heading", i+1)
		}
	}
	if p.overfull(len(columns)) {
		return p.fault(0, "there are more headings than the table's %d columns", len(columns))
	}
	for i := range columns {
		columns[i].Unit = strings.TrimSpace(p.nextField(i))
	}
	return nil
}

func (p *parser) values(table *Table) *ParseError {
	width := len(table.Columns)
	table.Values = make([]float64, width*table.Rows)
	for row := range table.Rows {
		values := table.Values[row*width:][:width]
		for i := range values {
			field := p.nextField(i)
			value, ok := parseNumber(field)
			if !ok {
				return p.fault(firstColumn(i), "%q under %s is not a number", strings.TrimSpace(field), table.Columns[i].Heading)
			}
			if p.straddles(i % fieldsPerLine) {
				return p.fault(firstColumn(i), "the number under %s runs over the edge of its 11 columns", table.Columns[i].Heading)
			}
			values[i] = value
		}
		if p.overfull(width) {
			table.Overfull = append(table.Overfull, row)
		}
	}
	return nil
}

// nextField gives field i of a row, and moves to a new line where the row wraps.
func (p *parser) nextField(i int) string {
	if i%fieldsPerLine == 0 {
		p.next()
	}
	return p.line.field(i % fieldsPerLine)
}

func firstColumn(field int) int { return field%fieldsPerLine*fieldWidth + 1 }

// straddles reports whether one number lies across the end of field i, where it
// would be read as two. Neighbours may touch, but each then has its decimal point.
func (p *parser) straddles(i int) bool {
	edge := (i + 1) * fieldWidth
	return edge < len(p.line) && p.line[edge-1] != ' ' && p.line[edge] != ' ' &&
		(!strings.Contains(p.line.field(i), ".") || !strings.Contains(p.line.field(i+1), "."))
}

// overfull reports whether the line, a row's last, goes on past the table's columns.
func (p *parser) overfull(columns int) bool {
	return len(p.line) >= firstColumn(columns-1)+fieldWidth
}
