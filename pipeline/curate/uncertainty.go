package curate

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// mostCorrelated caps the correlated part, as a fraction of the total. Points
// that shared all of their error would make the covariance singular.
const mostCorrelated = 0.95

// An asymmetric is an error that may come as a pair of columns, or only as a
// range in ERR-ANALYS.
type asymmetric struct {
	both, plus, minus field
	bound             cell
}

func (s *sheet) asymmetric(heading string) asymmetric {
	return asymmetric{both: s.field(heading), plus: s.field("+" + heading), minus: s.field("-" + heading)}
}

func (a *asymmetric) present() bool {
	return a.both != nil || a.plus != nil || a.minus != nil || a.bound.ok
}

// at gives the error's magnitude in a row, averaging a pair. Zero means not given.
func (a *asymmetric) at(row int, convert func(cell) float64) float64 {
	size := func(c cell) float64 {
		if c.value = math.Abs(c.value); c.value > 0 {
			return finite(convert(c))
		}
		return 0
	}
	if both := size(a.both.at(row)); both > 0 {
		return both
	}
	if plus, minus := a.plus.at(row), a.minus.at(row); plus.ok && minus.ok {
		return (size(plus) + size(minus)) / 2
	} else if plus.ok || minus.ok {
		return size(plus) + size(minus)
	}
	return size(a.bound)
}

// errorFields sorts the errors of a table's values by what they mean.
type errorFields struct {
	total       []asymmetric // ERR-T
	unspecified []asymmetric // DATA-ERR
	several     []asymmetric // DATA-ERR1, DATA-ERR2, ...
	statistical []asymmetric // ERR-S, and the parts marked as uncorrelated
	systematic  []asymmetric // ERR-SYS
	parts       []asymmetric // the other ERR-1, ERR-2, ...
	monitors    []monitorError
}

type monitorError struct {
	value field
	asymmetric
}

// errorFields reads the columns, and the ERR-ANALYS codes, "heading,min,max,correlation".
func (s *sheet) errorFields(analysis []string) errorFields {
	var headings []string
	for i := range s.columns {
		headings = append(headings, strings.TrimLeft(s.columns[i].heading, "+-"))
	}
	described := map[string][]string{}
	for _, code := range slices.Backward(analysis) { // a subentry's own come first, and win
		parts := append(strings.Split(code, ","), "", "", "")
		described[parts[0]], headings = parts, append(headings, parts[0])
	}
	slices.Sort(headings)

	var f errorFields
	for _, heading := range slices.Compact(headings) {
		if !strings.Contains(heading, "ERR") {
			continue
		}
		e, code := s.asymmetric(heading), described[heading]
		if code != nil && !e.present() {
			e.bound = midRange(code[1], code[2])
		}
		if e.present() {
			f.add(s, heading, e, code != nil && code[3] == "U")
		}
	}
	return f
}

func (f *errorFields) add(s *sheet, heading string, e asymmetric, uncorrelated bool) {
	switch family := strings.TrimRight(heading, "0123456789"); {
	case heading == "ERR-T":
		f.total = append(f.total, e)
	case heading == "DATA-ERR":
		f.unspecified = append(f.unspecified, e)
	case family == "DATA-ERR":
		f.several = append(f.several, e)
	case heading == "ERR-S", family == "ERR-" && uncorrelated:
		f.statistical = append(f.statistical, e)
	case heading == "ERR-SYS":
		f.systematic = append(f.systematic, e)
	case family == "ERR-":
		f.parts = append(f.parts, e)
	case strings.HasPrefix(heading, "MONIT") && strings.HasSuffix(heading, "-ERR"):
		f.monitors = append(f.monitors, monitorError{s.field(strings.TrimSuffix(heading, "-ERR")), e})
	}
}

// midRange gives the middle of a range in per cent, or its one bound.
func midRange(low, high string) cell {
	var sum, count float64
	for _, bound := range [...]string{low, high} {
		if value, err := strconv.ParseFloat(bound, 64); err == nil && finite(value) > 0 {
			sum, count = sum+value, count+1
		}
	}
	return cell{sum / max(count, 1), unit{name: percent}, count > 0}
}

// combine gives a row's total error and the part of it that the dataset's points
// share, in mb, as docs/selection.md sets out. Lacking is the flag of a total
// that holds only one kind of error.
func (f *errorFields) combine(row int, sigmaMb float64) (total, correlated float64, lacking string) {
	toMb := func(c cell) float64 {
		if c.unit.name == percent {
			return c.value * sigmaMb / 100
		}
		return c.value * c.unit.toMb
	}
	sum := func(errors []asymmetric) (mb float64) {
		for i := range errors {
			mb = math.Hypot(mb, errors[i].at(row, toMb))
		}
		return mb
	}
	stat, sys := sum(f.statistical), sum(f.systematic)
	own := sys
	if sys == 0 {
		own = sum(f.parts)
		sys = math.Hypot(own, f.monitorFraction(row)*sigmaMb)
	}
	// A range in the text is typical of the dataset. It is no total for a row
	// whose own error is larger, as near a threshold.
	whole := func(errors []asymmetric, rowErrorMb float64) float64 {
		if mb := sum(errors); mb > 0 && (mb >= rowErrorMb || !errors[0].bound.ok) {
			return mb
		}
		return 0
	}
	unspecified := cmp.Or(whole(f.unspecified, stat), sum(f.several))
	if total = whole(f.total, max(stat, unspecified)); total == 0 {
		total = unspecified
		switch {
		case total > 0 && sys > total: // so it can't contain them
			total = math.Hypot(total, sys)
		case total > 0:
		case stat == 0 && own == 0: // the monitor's error alone says nothing of the measurement
			return 0, 0, ""
		case stat == 0:
			total, lacking = sys, "systematic-only"
		case sys == 0:
			return stat, 0, "statistical-only"
		default:
			return math.Hypot(stat, sys), sys, ""
		}
	}
	return total, CorrelatedPart(total, stat, sys), lacking
}

// CorrelatedPart gives the share of a total error that a dataset's points have
// in common, from its statistical and systematic parts. Zero means not given.
func CorrelatedPart(total, stat, sys float64) float64 {
	switch {
	case sys > 0 && sys < total:
		return sys
	case stat > 0 && stat < total:
		return math.Sqrt((total - stat) * (total + stat))
	case sys > 0:
		return mostCorrelated * total
	}
	return 0
}

// monitorFraction gives the relative error of the reference cross section.
// Several monitors are alternatives, so it takes their mean.
func (f *errorFields) monitorFraction(row int) float64 {
	var sum, count float64
	for i := range f.monitors {
		value := f.monitors[i].value.at(row)
		fraction := f.monitors[i].at(row, func(c cell) float64 {
			switch c.unit.name {
			case percent:
				return c.value / 100
			case value.unit.name:
				return c.value / value.value
			}
			return c.value * c.unit.toMb / (value.value * value.unit.toMb)
		})
		if fraction > 0 && fraction < 1 {
			sum, count = sum+fraction, count+1
		}
	}
	return sum / max(count, 1)
}
