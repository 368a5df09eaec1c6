// Package nuclear names nuclides and reactions, and knows their masses,
// thresholds and decays.
package nuclear

import (
	"cmp"
	"strconv"
	"strings"
)

// A State says which long-lived levels of a nuclide are meant. Isomers are
// counted as EXFOR counts them: only levels that live 0.1 s or more.
type State int8

// The states of a nuclide.
const (
	AllStates State = iota // the ground state and every isomer together
	Ground
	M1
	M2
	M3
)

// String gives the suffix of a name: "", "g", "m", "m2" or "m3".
func (s State) String() string { return [...]string{"", "g", "m", "m2", "m3"}[s] }

// A Nuclide is an isotope, or with A = 0 the natural element.
type Nuclide struct {
	Z, A  int
	State State
}

var symbols = strings.Fields(`n H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn
	Ga Ge As Se Br Kr Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho
	Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr Rf
	Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og`)

// Symbol gives the element's symbol, or "?" where Z names none.
func (n Nuclide) Symbol() string {
	if n.Z < 0 || n.Z >= len(symbols) {
		return "?"
	}
	return symbols[n.Z]
}

// ZA gives ENDF's identifier, 1000·Z + A.
func (n Nuclide) ZA() int { return 1000*n.Z + n.A }

// String gives a name such as "Ni-nat" or "Tc-99m".
func (n Nuclide) String() string {
	if n.A == 0 {
		return n.Symbol() + "-nat"
	}
	return n.Symbol() + "-" + strconv.Itoa(n.A) + n.State.String()
}

// Compare orders nuclides by Z, A and state.
func (n Nuclide) Compare(other Nuclide) int {
	return cmp.Or(n.Z-other.Z, n.A-other.A, int(n.State-other.State))
}
