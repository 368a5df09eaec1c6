package curate

import (
	"cmp"
	"math"

	"github.com/x4eval/x4eval/exfor/nuclear"
)

// widestBin is the full width, as a fraction of its midpoint, up to which a bin counts as one energy.
const widestBin = 0.1

// neutronMeVAngstrom2 is h²/2m: a neutron of wavelength λ has this energy over λ².
const neutronMeVAngstrom2 = 0.0818042e-6

// A collision holds the masses that turn any statement of the energy into the
// projectile's, with the target at rest.
type collision struct {
	projectileMeV, targetMeV float64
	beamMeV                  float64 // of whichever was accelerated
	nucleons                 float64 // of the projectile
	neutron                  bool
}

func (t *term) collision() collision {
	massMeV := func(n nuclear.Nuclide) float64 {
		u, known := n.MassU()
		if !known {
			u = float64(n.A)
		}
		return u * nuclear.AtomicMassMeV
	}
	projectile := t.reaction.Projectile.Nuclide()
	return collision{
		massMeV(projectile), massMeV(t.reaction.Target), massMeV(t.beam),
		float64(projectile.A), t.reaction.Projectile == nuclear.Neutron,
	}
}

// A frame gives the projectile's energy for a value under one family of
// headings, or zero for a unit that it can't have.
type frame func(c collision, value float64, u unit) float64

// laboratory keeps the beam's speed when the roles are swapped.
func laboratory(c collision, value float64, u unit) float64 {
	if toMeV := u.toMeV; toMeV > 0 {
		if c.beamMeV != c.projectileMeV {
			toMeV *= c.projectileMeV / c.beamMeV
		}
		return value * toMeV
	}
	if u.name == "ANGSTROM" && c.neutron {
		return neutronMeVAngstrom2 / (value * value)
	}
	return value * perNucleonUnits[u.name] * c.nucleons
}

// centreOfMass follows from s = (m + M + E_cm)² = (m + M)² + 2M·E.
func centreOfMass(c collision, value float64, u unit) float64 {
	e := value * u.toMeV
	return e * (c.projectileMeV + c.targetMeV + e/2) / c.targetMeV
}

func momentum(c collision, value float64, u unit) float64 {
	p := value * momentumUnits[u.name]
	return laboratory(c, p*p/(math.Hypot(p, c.beamMeV)+c.beamMeV), unit{toMeV: 1})
}

// An energyField is one way for a table to give the energy.
type energyField struct {
	frame       frame
	value, top  field // top is a bin's other edge
	approximate bool
	flag        string

	errors       []asymmetric
	spread, full asymmetric // half and full widths of the beam
}

// energyFields lists the ways that this table has, best first.
func (s *sheet) energyFields() []energyField {
	var found []energyField
	for _, way := range [...]struct {
		family, value, top string
		frame              frame
		approximate        bool
		flag               string
	}{
		{"EN", "EN", "", laboratory, false, ""},
		{"EN-CM", "EN-CM", "", centreOfMass, false, "centre-of-mass"},
		{"MOM", "MOM", "", momentum, false, ""},
		{"WVE-LN", "WVE-LN", "", laboratory, false, ""},
		{"EN", "EN-MEAN", "", laboratory, true, "mean-energy"},
		{"EN", "EN-APRX", "", laboratory, true, ""},
		{"EN", "EN-MIN", "EN-MAX", laboratory, false, "energy-bin"},
		{"EN-CM", "EN-CM-MIN", "EN-CM-MAX", centreOfMass, false, "energy-bin"},
		{"MOM", "MOM-MIN", "MOM-MAX", momentum, false, "energy-bin"},
	} {
		f := energyField{frame: way.frame, value: s.field(way.value), top: s.field(way.top), approximate: way.approximate, flag: way.flag}
		if f.value == nil || way.top != "" && f.top == nil {
			continue
		}
		// Compilers nearly always give the width of an EN-CM under the headings of EN.
		if !f.findWidths(s, way.family) && way.family == "EN-CM" && s.field("EN") == nil {
			f.findWidths(s, "EN")
		}
		found = append(found, f)
	}
	return found
}

// findWidths takes the errors and spreads under a family of headings, and reports whether there are any.
func (f *energyField) findWidths(s *sheet, family string) bool {
	for _, suffix := range [...]string{"-ERR", "-ERR1", "-ERR2"} {
		if e := s.asymmetric(family + suffix); e.present() {
			f.errors = append(f.errors, e)
		}
	}
	if f.spread = s.asymmetric(family + "-RSL-HW"); !f.spread.present() {
		f.spread = s.asymmetric(family + "-RSL")
	}
	f.full = s.asymmetric(family + "-RSL-FW")
	return f.errors != nil || f.spread.present() || f.full.present()
}

// An energy is that of one row.
type energy struct {
	meV, uncMeV float64
	approximate bool
	flag        string
}

// energy reads a row's energy, or says why it has none.
func (s *sheet) energy(c collision, row int) (e energy, skip string) {
	for i := range s.energies {
		f := &s.energies[i]
		value, top := f.value.at(row), f.top.at(row)
		if !value.ok || f.top != nil && !top.ok {
			continue
		}
		e = energy{meV: f.frame(c, value.value, value.unit), approximate: f.approximate, flag: f.flag}
		if !(f.frame(c, 1, value.unit) > 0) || top.ok && !(f.frame(c, 1, top.unit) > 0) {
			return e, "the energy's unit is unknown (" + cmp.Or(top.unit.name, value.unit.name) + ")"
		}
		if top.ok {
			other := f.frame(c, top.value, top.unit)
			e.meV, e.uncMeV = (e.meV+other)/2, math.Abs(other-e.meV)/2
			e.approximate = 2*e.uncMeV > widestBin*e.meV
		} else {
			f.readUncertainty(&e, c, value, row)
		}
		if !(e.meV > 0) || value.value < 0 {
			return e, "the energy is not above zero"
		}
		return e, ""
	}
	if s.field("EN-DUMMY", "KT", "KT-DUMMY", "EN-MAX", "EN-MIN") != nil {
		return e, "it gives a spectrum, not a beam energy"
	}
	return e, "it gives no beam energy"
}

// readUncertainty takes the energy's error. Where there is none, half the beam's width stands in for it.
func (f *energyField) readUncertainty(e *energy, c collision, value cell, row int) {
	toMeV := func(width cell) float64 {
		switch width.unit.name {
		case percent:
			return math.Abs(f.frame(c, value.value*(1+width.value/100), value.unit) - e.meV)
		case value.unit.name:
			return math.Abs(f.frame(c, value.value+width.value, value.unit) - e.meV)
		}
		if width.unit.name == "ANGSTROM" || momentumUnits[width.unit.name] > 0 {
			return 0 // not linear, so of no use beside another unit
		}
		return f.frame(c, width.value, width.unit)
	}
	for i := range f.errors {
		e.uncMeV = math.Hypot(e.uncMeV, f.errors[i].at(row, toMeV))
	}
	if e.uncMeV == 0 {
		e.uncMeV = cmp.Or(f.spread.at(row, toMeV), f.full.at(row, toMeV)/2)
	}
}
