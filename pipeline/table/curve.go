package table

import (
	"cmp"
	"errors"
	"math"
	"slices"
)

// A Quantity is what a table gives against energy.
type Quantity int

// The quantities of a curve.
const (
	CrossSection Quantity = iota // in mb
	Spectrum                     // particles per unit of energy, in any normalisation
	measurements
)

func (q Quantity) name() string {
	if q == Spectrum {
		return "the flux"
	}
	return "the cross section"
}

func (q Quantity) example() string {
	return [...]string{
		CrossSection: "energy (MeV), sigma (mb)", Spectrum: "energy (MeV), flux", measurements: "energy (MeV), sigma (mb), unc (%)",
	}[q]
}

// A Curve is values that are not negative, at two or more energies that never
// fall. An energy given twice makes a step.
type Curve struct{ EnergiesMeV, Values []float64 }

// ReadCurve reads a cross section or a spectrum, and ignores any other columns.
func ReadCurve(path string, quantity Quantity) (Curve, error) {
	var points [][2]float64
	var first string
	h, err := read(path, quantity, func(r *reader) {
		meV, y := r.number(energy, 0), r.number(value, 0)
		switch first = cmp.Or(first, r.cell(reaction)); {
		case math.IsNaN(y) && quantity == Spectrum:
			r.failf("the flux is missing; write 0 where there is none")
		case math.IsNaN(y):
		case !(meV >= 0):
			r.failf("the energy is missing or negative")
		case y < 0:
			r.failf("%s is negative", quantity.name())
		case r.cell(reaction) != first && r.cell(reaction) != "":
			r.failf("a second reaction, %s; a curve's table holds one", r.cell(reaction))
		default:
			points = append(points, [2]float64{meV, y})
		}
	})
	if err != nil {
		return Curve{}, err
	}
	if len(points) < 2 {
		return Curve{}, &Error{File: path, Err: errors.New("a curve needs two rows or more")}
	}
	if points[0][0] > points[len(points)-1][0] {
		slices.Reverse(points) // so that steps keep their sense
	}
	slices.SortStableFunc(points, func(p, q [2]float64) int { return cmp.Compare(p[0], q[0]) })

	if quantity == Spectrum {
		if points, err = asDensity(points, h.columns[h.index[value]].text); err != nil {
			return Curve{}, &Error{path, h.line, err}
		}
	}
	var curve Curve
	for _, p := range points {
		curve.EnergiesMeV, curve.Values = append(curve.EnergiesMeV, p[0]), append(curve.Values, p[1])
	}
	return curve, nil
}
