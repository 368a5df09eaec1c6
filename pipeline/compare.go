package pipeline

import (
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/x4eval/x4eval/evaluate"
	"github.com/x4eval/x4eval/exfor/nuclear"
	"github.com/x4eval/x4eval/export"
	"github.com/x4eval/x4eval/export/endf"
	"github.com/x4eval/x4eval/pipeline/table"
)

const eVPerMeV, mbPerBarn = 1e6, 1e3

// A Reference is a file of curves that others evaluated or calculated. It is safe for concurrent use.
type Reference struct {
	path      string
	only      *nuclear.Reaction // the one that it is wanted for; nil for all that a tape holds
	materials []*endf.Material
	plain     *endf.Table // a table's curve, in eV and barn as a tape's

	mutex  sync.Mutex
	used   bool
	absent error // why it lacked a reaction asked of it; for choice, one of its own target
}

// ReadReference reads an ENDF tape, which may be gzipped, or a table of energies and cross sections.
func ReadReference(path string, only *nuclear.Reaction) (*Reference, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	tape := io.Reader(file)
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		if tape, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	r := &Reference{path: path, only: only}
	if r.materials, err = endf.Read(tape); errors.Is(err, endf.ErrNotENDF) {
		r.plain, err = readCurveTable(path)
		return r, err
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

func readCurveTable(path string) (*endf.Table, error) {
	curve, err := table.ReadCurve(path, table.CrossSection)
	floats.Scale(eVPerMeV, curve.EnergiesMeV)
	floats.Scale(1/mbPerBarn, curve.Values)
	return &endf.Table{X: curve.EnergiesMeV, Y: curve.Values, Regions: []endf.Region{{End: len(curve.Values), Law: endf.LinLin}}}, err
}

// ReadSpectrum reads a table of particles per unit of energy.
func ReadSpectrum(path string) (evaluate.Spectrum, error) {
	curve, err := table.ReadCurve(path, table.Spectrum)
	if err != nil {
		return evaluate.Spectrum{}, err
	}
	spectrum := evaluate.Spectrum{EnergiesMeV: curve.EnergiesMeV, Density: curve.Values}
	if err := spectrum.Check(); err != nil {
		return spectrum, fmt.Errorf("%s: %w", path, err)
	}
	return spectrum, nil
}

// IsTape reports whether the file says itself which reactions it holds.
func (r *Reference) IsTape() bool { return r.plain == nil }

func (r *Reference) holds(reaction nuclear.Reaction) bool {
	return slices.ContainsFunc(r.materials, func(m *endf.Material) bool { return m.Target == reaction.Target })
}

func (r *Reference) curveOf(reaction nuclear.Reaction) (*endf.Table, error) {
	switch {
	case r.only != nil && *r.only != reaction:
		return nil, fmt.Errorf("%s was not evaluated", r.only)
	case !r.IsTape():
		return r.plain, nil
	}
	var absent error
	for _, material := range r.materials {
		curve, err := material.CrossSection(reaction)
		if err == nil {
			return curve, nil
		}
		if absent == nil || material.Target == reaction.Target {
			absent = err
		}
	}
	return nil, cmp.Or(absent, errors.New("it holds no material"))
}

// References are the files that a command compares with.
type References []*Reference

// AddTo adds to a result's comparisons each reference that has its reaction.
func (all References) AddTo(result *export.Result) {
	for _, r := range all {
		curve, err := r.curveOf(result.Reaction)
		r.mutex.Lock()
		if r.used = r.used || err == nil; r.absent == nil || r.holds(result.Reaction) {
			r.absent = err
		}
		r.mutex.Unlock()
		if err != nil {
			continue
		}
		// Tapes run on with zeros where their evaluation has ended.
		last := len(curve.X) - 1
		for last > 0 && curve.Y[last] == 0 {
			last--
		}
		name := strings.TrimSuffix(filepath.Base(r.path), ".gz")
		if ext := filepath.Ext(name); slices.Contains([]string{".endf", ".csv", ".tsv", ".txt", ".dat"}, strings.ToLower(ext)) {
			name = strings.TrimSuffix(name, ext)
		}
		result.Compare(name, curve.X[0]/eVPerMeV, curve.X[last]/eVPerMeV, func(energyMeV float64) float64 {
			return mbPerBarn * curve.At(min(max(energyMeV*eVPerMeV, curve.X[0]), curve.X[last]))
		})
	}
}

// Unused gives an error for each reference that had none of the reactions.
func (all References) Unused() error {
	var unused []error
	for _, r := range all {
		if !r.used && r.absent != nil {
			unused = append(unused, fmt.Errorf("nothing was compared with %s: %w", r.path, r.absent))
		}
	}
	return errors.Join(unused...)
}
