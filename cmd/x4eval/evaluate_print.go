package main

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/x4eval/x4eval/export"
)

// A printer joins rendered pieces on standard output as they come: JSON objects
// into an array, and CSV tables under their first header.
type printer struct {
	w       io.Writer
	format  string
	header  string // of the CSV
	brief   bool   // each piece is one line
	printed int
}

// renderCurve gives a result in the printer's format. It is safe for concurrent use.
func (p *printer) renderCurve(result *export.Result, atMeV []float64) ([]byte, error) {
	if p.brief {
		c, notice := result.Curve, ""
		if result.Invented {
			notice = "  INVENTED DATA"
		}
		for _, line := range result.ComparisonLines() {
			notice += "\n  " + printable(line)
		}
		return fmt.Appendf(nil, "%-36s grade %s  %3d exp.  ±%4.1f%%  %.4g to %.4g MeV%s\n",
			result.Title(), c.Grade, c.Experiments, 100*c.TypicalSD, c.MinMeV, c.MaxMeV, notice), nil
	}
	if atMeV == nil && p.format == formatTable {
		atMeV = roundEnergies(result.Curve.MinMeV, result.Curve.MaxMeV)
	}
	table, err := export.Tabulate(result, atMeV)
	switch {
	case err != nil:
		return nil, err
	case p.format == formatCSV:
		var comments []byte
		for _, line := range result.ComparisonLines() {
			comments = export.AppendComment(comments, line)
		}
		return table.AppendCSV(comments), nil
	case p.format == formatJSON:
		return table.JSON()
	}
	return forPeople(table)
}

func (p *printer) print(rendered []byte) error {
	switch {
	case p.format == formatJSON && p.printed == 0:
		rendered = append([]byte("[\n"), rendered...)
	case p.format == formatJSON:
		rendered = append([]byte(",\n"), rendered...)
	case p.format == formatCSV && p.printed > 0:
		rendered = bytes.Replace(rendered, []byte("\n"+p.header), []byte("\n"), 1)
	case p.printed > 0 && !p.brief:
		rendered = append([]byte("\n"), rendered...)
	}
	p.printed++
	_, err := p.w.Write(rendered)
	return err
}

func (p *printer) finish() (err error) {
	switch {
	case p.format == formatJSON && p.printed == 0:
		_, err = io.WriteString(p.w, "[]\n")
	case p.format == formatJSON:
		_, err = io.WriteString(p.w, "\n]\n")
	case p.format == formatCSV && p.printed == 0:
		_, err = io.WriteString(p.w, p.header)
	}
	return err
}

// forPeople gives the summary, the curve and how each dataset sits against it.
func forPeople(t *export.Table) ([]byte, error) {
	var out bytes.Buffer
	lines := append(t.Summary(), t.ComparisonLines()...)
	if t.Invented {
		lines = slices.Insert(lines, 0, export.InventedNotice)
	}
	if len(t.LeftOut) > 0 {
		lines = append(lines, fmt.Sprintf("Datasets left out: %d. 'x4eval select --all' gives the reasons.", len(t.LeftOut)))
	}
	fmt.Fprintf(&out, "%s\n  %s\n\n", t.Title(), printable(strings.Join(lines, "\n  ")))

	curve := newSheet("energy_mev", "sigma_mb", "sd_log", "lower_mb", "upper_mb", "flags")
	short := func(x float64, digits int) string { return cellText(x, digits) }
	for _, v := range t.Values {
		curve.add(short(v.EnergyMeV, 7), short(v.SigmaMb, 4), short(v.SDLog, 2), short(v.LowerMb(), 4), short(v.UpperMb(), 4), v.Flag)
	}
	datasets := newSheet("dataset", "author", "year", "points", "normalisation", "pull", "remarks")
	for i, d := range t.Used {
		fit := t.Curve.Datasets[i]
		var year any
		if d.Year != 0 {
			year = d.Year
		}
		datasets.add(d.ID, d.Author, year, len(d.Points), fmt.Sprintf("%.3f", fit.Normalisation), fmt.Sprintf("%+.1f", fit.Pull), strings.Join(t.Remarks(i), ", "))
	}
	if err := curve.writeTable(&out); err != nil {
		return nil, err
	}
	out.WriteByte('\n')
	err := datasets.writeTable(&out)
	return out.Bytes(), err
}

// roundEnergies gives the ends of a range and some twenty round energies between them.
func roundEnergies(minMeV, maxMeV float64) []float64 {
	const most = 24
	energiesMeV := []float64{minMeV}
	add := func(energy float64) {
		if energy = export.Round(energy); energy > export.Round(minMeV) && energy < export.Round(maxMeV) {
			energiesMeV = append(energiesMeV, energy)
		}
	}
	if decades := math.Log10(maxMeV / minMeV); decades > 1.3 {
		steps := []float64{1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8}
		if decades*float64(len(steps)) > most {
			steps = []float64{1, 1.5, 2, 3, 5, 7}
		}
		for decade := math.Pow(10, math.Floor(math.Log10(minMeV))); decade < maxMeV; decade *= 10 {
			for _, step := range steps {
				add(step * decade)
			}
		}
		return append(energiesMeV, maxMeV)
	}
	unit := math.Pow(10, math.Floor(math.Log10((maxMeV-minMeV)/most)))
	steps := []float64{unit, 2 * unit, 5 * unit, 10 * unit}
	step := steps[slices.IndexFunc(steps, func(step float64) bool { return (maxMeV-minMeV)/step <= most+1 })]
	for i := range most + 3 {
		add((math.Floor(minMeV/step) + float64(i)) * step)
	}
	return append(slices.Compact(energiesMeV), maxMeV)
}
