package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/x4eval/x4eval/evaluate"
	"github.com/x4eval/x4eval/exfor"
	"github.com/x4eval/x4eval/exfor/nuclear"
	"github.com/x4eval/x4eval/pipeline/curate"
)

// LeftOut is the status of the rows that `select --all` adds.
const LeftOut = "left-out"

// Name gives the ID of a table's measurements: its file's name, without the extension.
func Name(path string) string {
	name := filepath.Base(path)
	return identifier(cmp.Or(strings.TrimSuffix(name, filepath.Ext(name)), name))
}

// identifier replaces what would end an ID in a list of them.
func identifier(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune(",;=:", r) {
			return '_'
		}
		return r
	}, text)
}

// ReadMeasurements reads a user's data, one measurement for each reaction and
// dataset. Rows with no reaction of their own belong to fallback, which may be
// zero. The warnings tell what was passed over.
func ReadMeasurements(path string, fallback nuclear.Reaction) (all []curate.Measurement, warnings []string, err error) {
	type key struct{ reaction, dataset, pointer string }
	index := map[key]int{}
	blank := 0
	var firstRow []string
	h, err := read(path, measurements, func(r *reader) {
		if r.cell(status) == LeftOut {
			return
		}
		p, ok := r.point()
		if !ok {
			blank++
			return
		}
		if firstRow == nil {
			firstRow = r.cells
		}
		k := key{r.cell(reaction), r.cell(dataset), r.cell(pointer)}
		i, seen := index[k]
		if !seen {
			i, index[k], all = len(all), len(all), append(all, r.measurement(fallback))
		} else if r.has(yield) && r.branch() != all[i].Branch {
			r.failf("a second kind of yield in one dataset; tell them apart in a column named dataset")
		}
		all[i].Points = append(all[i].Points, p)
	})
	if err != nil {
		return nil, nil, err
	}
	if len(all) == 0 {
		return nil, nil, &Error{File: path, Err: errors.New("no row gives a cross section")}
	}
	if blank > 0 {
		warnings = append(warnings, fmt.Sprintf("%s: passed over %s without a cross section", path, curate.Counted(blank, "row")))
	}
	for _, heading := range h.ignored(firstRow) {
		warnings = append(warnings, fmt.Sprintf("%s:%d: passed over the column %q%s", path, h.line, heading, encodingHint(heading)))
	}
	return all, warnings, nil
}

func (r *reader) point() (p evaluate.Point, ok bool) {
	p.EnergyMeV, p.SigmaMb = r.number(energy, 0), r.number(value, 0)
	if math.IsNaN(p.SigmaMb) {
		return p, false
	}
	if !(p.EnergyMeV > 0) {
		r.failf("the energy is missing, or not above zero")
	}
	given := func(role role, reference float64) float64 {
		if x := r.number(role, reference); x > 0 {
			return x
		}
		return 0
	}
	p.EnergyUncMeV, p.UncCorrMb = given(energyUnc, p.EnergyMeV), given(correlatedUnc, p.SigmaMb)
	stat := given(statisticalUnc, p.SigmaMb)
	p.UncMb = cmp.Or(given(totalUnc, p.SigmaMb), math.Hypot(stat, p.UncCorrMb))
	if max(stat, p.UncCorrMb) > p.UncMb*(1+1e-6) {
		r.failf("a part of the uncertainty exceeds the total; if that column is statistical, name it so")
	}
	p.UncCorrMb = curate.CorrelatedPart(p.UncMb, stat, p.UncCorrMb)
	return p, true
}

// measurement describes a dataset from its first row.
func (r *reader) measurement(fallback nuclear.Reaction) curate.Measurement {
	name := Name(r.file)
	m := curate.Measurement{Subentry: name, Pointer: identifier(r.cell(pointer)), Reaction: fallback, Branch: r.branch()}
	m.Entry, m.Reference, m.Authors = name, filepath.Base(r.file), []string{cmp.Or(strings.TrimPrefix(r.cell(author), "'"), name)}
	m.Own, m.CountsProduct, m.Flags = true, true, []string{"own-data"}
	if id := identifier(r.cell(dataset)); id != "" {
		m.Subentry = name + ":" + id
		m.Entry = m.Subentry
		// Subentries that `select` printed are still one experiment.
		if len(id) == exfor.SubentryIDLength && strings.Trim(id[1:], "0123456789") == "" {
			m.Entry, m.Invented = name+":"+id[:exfor.EntryIDLength], id[0] == 'Z'
		}
	}
	if slices.Contains(strings.Split(r.cell(flags), ";"), curate.FlagFromFigure) {
		m.Flags = append(m.Flags, curate.FlagFromFigure)
	}

	if text := r.cell(monitor); strings.Contains(text, "(") { // and not its counts
		m.Monitor = text
		if named, err := nuclear.ParseReaction(text); err == nil {
			m.Monitor = curate.MonitorName(named)
		}
	}

	var err error
	if text := r.cell(reaction); text != "" {
		m.Reaction, err = nuclear.ParseReaction(text)
		r.failIf(r.line, err)
	} else if fallback == (nuclear.Reaction{}) {
		r.failf("the row's reaction is unknown: ask for one reaction by its full name, or add a column named reaction")
	}
	if text := r.cell(year); !isBlank(text) {
		if m.Year, err = strconv.Atoi(strings.TrimSuffix(text, ".0")); err != nil {
			r.failf("%q is not a year", text)
		}
	}
	if m.OwnFactor = r.number(factor, 0); math.IsNaN(m.OwnFactor) {
		m.OwnFactor = 0
	} else if m.OwnFactor <= 0 {
		r.failf("the factor must be above zero")
	}
	return m
}

func (r *reader) branch() curate.Branch {
	switch text := strings.ToLower(r.cell(yield)); text {
	case "", "-", string(curate.Unstated):
		return curate.Unstated
	case "ind", string(curate.Independent):
		return curate.Independent
	case "cum", string(curate.Cumulative):
		return curate.Cumulative
	case "(cum)", string(curate.ProbablyCumulative):
		return curate.ProbablyCumulative
	default:
		r.failf("the yield %q is neither independent, cumulative nor unknown", text)
		return curate.Unstated
	}
}
