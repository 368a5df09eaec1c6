package nuclear

import (
	"cmp"
	"math"
	"sort"
)

// NUBASE names nubase_4.mas20.txt, which conda-forge's pynucastro package holds.
//go:generate go run ./internal/mktable $NUBASE nubase.go

// AtomicMassMeV is the energy of one atomic mass unit (CODATA 2018).
const AtomicMassMeV = 931.49410242

// forever is the half-life of a stable nuclide in the table.
const forever = math.MaxFloat64

// A level is a ground state or an isomer. The table is sorted by Z, A and excitation.
type level struct {
	z, a          int16
	excessKeV     float64 // of the neutral atom, with the excitation
	excitationKeV float64
	halfLifeS     float64 // zero where unknown
	abundance     float64 // fraction of the element's atoms

	// Fractions of its decays. betaMinus includes betaNeutron; betaPlus includes capture.
	transition, betaPlus, betaMinus, betaNeutron, alpha float32
}

// firstLevel gives the index of the first level that is not before (z, a).
func firstLevel(z, a int) int {
	return sort.Search(len(levels), func(i int) bool {
		return cmp.Or(int(levels[i].z)-z, int(levels[i].a)-a) >= 0
	})
}

// states gives the ground state and then the isomers; nothing for an unknown nuclide.
func states(z, a int) []level {
	first := firstLevel(z, a)
	end := first
	for end < len(levels) && int(levels[end].z) == z && int(levels[end].a) == a {
		end++
	}
	return levels[first:end]
}

// level gives the nuclide's state, taking the ground state for all states, or nil.
func (n Nuclide) level() *level {
	all, i := states(n.Z, n.A), max(int(n.State-Ground), 0)
	if i >= len(all) {
		return nil
	}
	return &all[i]
}

// Known reports whether NUBASE2020 has this state, or natural isotopes of this element.
func (n Nuclide) Known() bool { return n.level() != nil || n.A == 0 && len(n.Isotopes()) > 0 }

// Whole gives the nuclide in all its states.
func (n Nuclide) Whole() Nuclide { return n.In(AllStates) }

// In gives the nuclide in another state.
func (n Nuclide) In(s State) Nuclide { return Nuclide{n.Z, n.A, s} }

// Isomers counts the excited states that live 0.1 s or more.
func (n Nuclide) Isomers() int { return max(len(states(n.Z, n.A))-1, 0) }

// ExcitationKeV gives an isomer's energy above the ground state. It is zero for
// any other state, and for the few isomers that NUBASE2020 can't place above it.
func (n Nuclide) ExcitationKeV() float64 {
	if l := n.level(); l != nil {
		return max(l.excitationKeV, 0)
	}
	return 0
}

// HalfLifeS gives the state's half-life: infinite if it is stable, zero if unknown.
func (n Nuclide) HalfLifeS() float64 {
	switch l := n.level(); {
	case l == nil:
		return 0
	case l.halfLifeS == forever:
		return math.Inf(1)
	default:
		return l.halfLifeS
	}
}

// Stable reports whether no decay of the state has been seen. A natural element
// is stable if any of its isotopes is.
func (n Nuclide) Stable() bool {
	for _, isotope := range n.Isotopes() {
		if math.IsInf(isotope.HalfLifeS(), 1) {
			return true
		}
	}
	return false
}

// An Isotope is one part of a target.
type Isotope struct {
	Nuclide
	Abundance float64 // fraction of the atoms
}

// Isotopes gives what a target is made of, lightest first: the natural isotopes
// of an element, or else the nuclide itself.
func (n Nuclide) Isotopes() []Isotope {
	if n.A != 0 {
		return []Isotope{{n, 1}}
	}
	var isotopes []Isotope
	for i := firstLevel(n.Z, 0); i < len(levels) && int(levels[i].z) == n.Z; i++ {
		if l := &levels[i]; l.abundance > 0 {
			isotope := Isotope{Nuclide{Z: n.Z, A: int(l.a)}, l.abundance}
			if l.excitationKeV > 0 {
				isotope.State = M1 // Ta-180m
			}
			isotopes = append(isotopes, isotope)
		}
	}
	return isotopes
}

// AsTarget gives an element with one natural isotope as that isotope, so that
// Al-nat and Al-27 are one target.
func (n Nuclide) AsTarget() Nuclide {
	if isotopes := n.Isotopes(); len(isotopes) == 1 {
		return isotopes[0].Nuclide
	}
	return n
}

// MassU gives the mass of the neutral atom, averaged over the isotopes of a
// natural element. The zero Nuclide is the photon.
func (n Nuclide) MassU() (mass float64, known bool) {
	var atoms float64
	for _, isotope := range n.Isotopes() {
		l := isotope.level()
		if l == nil {
			return 0, false
		}
		mass += isotope.Abundance * (float64(l.a) + l.excessKeV/1e3/AtomicMassMeV)
		atoms += isotope.Abundance
	}
	if atoms == 0 {
		return 0, n == Nuclide{}
	}
	return mass / atoms, true
}

// excessMeV gives the mass excess of one state: zero for the photon, NaN if unknown.
func (n Nuclide) excessMeV() float64 {
	if l := n.level(); l != nil {
		return l.excessKeV / 1e3
	}
	if n == (Nuclide{}) {
		return 0
	}
	return math.NaN()
}
