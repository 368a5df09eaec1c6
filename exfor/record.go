package exfor

import (
	"strconv"
	"strings"
)

// The content of a record is six fields of 11 columns.
const (
	fieldWidth    = 11
	fieldsPerLine = 6
	recordWidth   = fieldWidth * fieldsPerLine
)

// A record is one line, without its trailing blanks.
type record string

// columns gives the half-open range of bytes, or as much of it as the line has.
func (r record) columns(from, to int) string { return string(r[min(from, len(r)):min(to, len(r))]) }

func (r record) field(i int) string { return r.columns(i*fieldWidth, (i+1)*fieldWidth) }
func (r record) keyword() string    { return strings.TrimRight(r.columns(0, 10), " ") }
func (r record) pointer() string    { return strings.TrimSpace(r.columns(10, 11)) }
func (r record) text() string       { return r.columns(11, len(r)) }
func (r record) n1() string         { return strings.TrimSpace(r.field(1)) }
func (r record) n2() string         { return strings.TrimSpace(r.field(2)) }

// date gives N2 as yyyymmdd, or zero where it is no date. Six digits are yymmdd.
func (r record) date() int {
	const firstYear = 60 // EXFOR began in the 1960s
	date, err := strconv.Atoi(r.n2())
	switch digits := len(r.n2()); {
	case err != nil || date <= 0 || digits != 6 && digits != 8:
		return 0
	case digits == 8:
		return date
	case date/10000 >= firstYear:
		return 19000000 + date
	}
	return 20000000 + date
}

// The lengths of identifiers.
const (
	EntryIDLength    = 5
	SubentryIDLength = 8
)

const (
	digits   = "0123456789"
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func madeOf(s, characters string) bool { return s != "" && strings.Trim(s, characters) == "" }

func isEntryID(id string) bool { return len(id) == EntryIDLength && madeOf(id, digits+capitals) }

func isSubentryOf(id, entry string) bool {
	return len(id) == SubentryIDLength && strings.HasPrefix(id, entry) && madeOf(id[EntryIDLength:], digits)
}
