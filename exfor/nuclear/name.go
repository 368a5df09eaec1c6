package nuclear

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Element gives the atomic number of a symbol, in either case.
func Element(symbol string) (z int, ok bool) {
	z = 1 + slices.IndexFunc(symbols[1:], func(s string) bool { return strings.EqualFold(s, symbol) })
	return z, z > 0
}

// ParseState reads a suffix: "", "g", "m", "m1", "m2" or "m3", in either case.
func ParseState(suffix string) (State, bool) {
	if strings.EqualFold(suffix, "m1") {
		return M1, true
	}
	for s := AllStates; s <= M3; s++ {
		if strings.EqualFold(suffix, s.String()) {
			return s, true
		}
	}
	return 0, false
}

// spellings are the forms of a nuclide's name, each with the same named parts.
// "54mn" fits the first two, so the order matters.
var spellings = sync.OnceValue(func() []*regexp.Regexp {
	const mass, symbol, state = `(?P<a>\d{1,3}|nat)`, `(?P<symbol>[a-z]{1,2})`, `(?P<state>g|m[1-3]?)`
	return []*regexp.Regexp{
		regexp.MustCompile(`^` + mass + `-?` + symbol + `(?:-` + state + `)?$`),
		regexp.MustCompile(`^` + mass + state + `-?` + symbol + `$`),
		regexp.MustCompile(`^` + mass + symbol + state + `$`),
		regexp.MustCompile(`^(?:(?P<z>\d{1,3})-)?` + symbol + `(?:-?` + mass + `(?:-?` + state + `)?)?$`),
	}
})

// ParseNuclide reads "99mTc", "Tc-99m" or "43-TC-99-M", and "natNi", "Ni-nat",
// "28-NI-0" or "Ni" for an element. Case is free: of two readings, such as Mn-16
// and N-16m for "16mn", it takes the one that exists.
func ParseNuclide(text string) (Nuclide, error) {
	var readings []Nuclide
	for _, spelling := range spellings() {
		m := spelling.FindStringSubmatch(strings.ToLower(text))
		if m == nil {
			continue
		}
		part := func(name string) string {
			if i := spelling.SubexpIndex(name); i >= 0 {
				return m[i]
			}
			return ""
		}
		z, ok := Element(part("symbol"))
		if !ok {
			continue
		}
		if given, err := strconv.Atoi(part("z")); err == nil && given != z {
			return Nuclide{}, fmt.Errorf("%s is element %d, not %d", symbols[z], z, given)
		}
		n := Nuclide{Z: z}
		n.A, _ = strconv.Atoi(part("a")) // zero for "nat"
		n.State, _ = ParseState(part("state"))
		if n.A >= z || n.A == 0 && n.State == AllStates {
			readings = append(readings, n)
		}
	}
	if len(readings) == 0 {
		return Nuclide{}, fmt.Errorf("%q is not a nuclide, such as 99mTc, Tc-99m or natNi", text)
	}
	return readings[max(0, slices.IndexFunc(readings, func(n Nuclide) bool { return n.Whole().Known() }))], nil
}
