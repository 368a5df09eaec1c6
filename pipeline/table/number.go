package table

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// number gives a cell in MeV or mb, or NaN for a blank. A unit in the cell wins
// over the header's. Per cent are of the reference.
func (r *reader) number(role role, reference float64) float64 {
	text, c := r.numberText(role)
	if isBlank(text) {
		return math.NaN()
	}
	written, u := text, c.unit
	if role.uncertainty() {
		text = strings.TrimSpace(strings.TrimPrefix(text, "±"))
	}
	if at := strings.LastIndexAny(text, "0123456789.") + 1; at < len(text) {
		if own, ok := units[strings.ToLower(strings.TrimSpace(text[at:]))]; ok {
			text, u = strings.TrimSpace(text[:at]), own
		}
	}
	x, ok := r.marks.parse(text, r.line)
	switch {
	case !ok:
		r.failf("%q under %q is not a number", written, c.text)
	case !role.numeric() || role == value && r.quantity == Spectrum:
	case !role.takes(u.dimension):
		r.failIf(r.header.line, c.missingUnit())
	case u.dimension == fraction:
		x *= u.factor * math.Abs(reference)
	default:
		x *= u.factor
	}
	if math.IsInf(x, 0) || role.uncertainty() && x < 0 {
		r.failf("%q under %q is out of range", written, c.text)
	}
	return x
}

// withUncertainty matches "23.1 ± 1.4" and "23.1 ± 6%". A unit or an exponent
// at the end could belong to one of the numbers or to both, so it doesn't match.
var withUncertainty = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.*[\d.]) *(?:±|\+/?-) *([\d.,]+ *%?)$`)
})

// numberText gives a role's text and its column. Where an uncertainty has no
// column, it may follow the energy or the value in one cell.
func (r *reader) numberText(want role) (string, *column) {
	for _, pair := range [...]struct{ number, unc role }{{energy, energyUnc}, {value, totalUnc}} {
		text := r.cell(pair.number)
		if want != pair.number && want != pair.unc || r.has(pair.unc) || !strings.ContainsAny(text, "±+") {
			continue
		}
		if m := withUncertainty().FindStringSubmatch(text); m != nil && !strings.ContainsAny(m[1], "eEdD") {
			if text = m[1]; want == pair.unc {
				text = m[2]
			}
			return text, &r.columns[r.index[pair.number]]
		}
	}
	if !r.has(want) {
		return "", nil
	}
	return r.cell(want), &r.columns[r.index[want]]
}

func isBlank(cell string) bool {
	if len(cell) > 4 || startsLikeNumber(cell) {
		return false
	}
	switch strings.ToLower(cell) {
	case "", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none":
		return true
	}
	return false
}

func isNumber(cell string) bool {
	_, ok := new(decimalMarks).parse(strings.Trim(cell, "±% "), 0)
	return ok
}

func startsLikeNumber(cell string) bool {
	cell = strings.TrimLeft(cell, "+-−.,<>~ ")
	return cell != "" && cell[0] >= '0' && cell[0] <= '9'
}

// decimalMarks gathers how a file writes its decimals. "1,234" and "1.234" are
// read as decimals, which check confirms or refuses once the file has been seen.
type decimalMarks struct{ comma, point mark }

type mark struct {
	certain  bool   // some number can only have it as a decimal mark
	doubtful string // the first in which it may group thousands
	line     int
}

func (m *mark) see(number string, at, line int) {
	digits := strings.TrimLeft(number[:at], "+-")
	switch after := number[at+1:]; {
	case len(after) != 3 || strings.ContainsAny(after, "eE") || digits == "" || len(digits) > 3 || digits[0] == '0':
		m.certain = true
	case m.doubtful == "":
		m.doubtful, m.line = number, line
	}
}

// grouped matches a number whose thousands are marked beyond doubt.
var grouped = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[+-]?\d{1,3}(?:(?:([ '’\x{a0}\x{202f}\x{2009}])\d{3})+(?:[.,]\d+)?|(?:(,)\d{3})+\.\d+|(?:(\.)\d{3})+,\d+)$`)
})

func (marks *decimalMarks) parse(text string, line int) (x float64, ok bool) {
	strange := func(r rune) bool { return (r < '0' || r > '9') && !strings.ContainsRune("+-.,eE", r) }
	sure := false
	if strings.ContainsFunc(text, strange) || strings.Contains(text, ",") && strings.Contains(text, ".") {
		text = strings.Map(plainCharacter, text)
		if m := grouped().FindStringSubmatch(text); m != nil {
			text, sure = strings.ReplaceAll(text, cmp.Or(m[1:]...), ""), true
		}
		if strings.ContainsFunc(text, strange) {
			return 0, false
		}
	}
	if at := strings.IndexAny(text, ".,"); at >= 0 {
		m := &marks.point
		if text[at] == ',' {
			m = &marks.comma
		}
		m.see(text, at, line)
		m.certain = m.certain || sure
	}
	x, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return x, err == nil
}

// plainCharacter replaces a typeset minus and Fortran's exponent.
func plainCharacter(r rune) rune {
	switch r {
	case '−', '–':
		return '-'
	case 'D', 'd':
		return 'e'
	}
	return r
}

func (marks *decimalMarks) check(r *reader) error {
	comma, point := &marks.comma, &marks.point
	var doubt *mark
	switch anyPoint := point.certain || point.doubtful != ""; {
	case comma.doubtful != "" && (anyPoint || !comma.certain && r.separator != ';'):
		doubt = comma
	case point.doubtful != "" && comma.certain:
		doubt = point
	default:
		return nil
	}
	return &Error{r.file, doubt.line, fmt.Errorf(
		"%q may be a decimal or thousands; use one decimal mark throughout, and no thousands separator", doubt.doubtful)}
}
