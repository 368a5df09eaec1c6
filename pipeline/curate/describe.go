package curate

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/x4eval/x4eval/exfor"
	"github.com/x4eval/x4eval/exfor/nuclear"
)

// describe reads what the BIB section says of the whole dataset.
func (s source) describe(m *Measurement) {
	for _, code := range s.codes("STATUS") {
		m.readStatus(code)
	}
	m.Methods = s.words("METHOD")
	for _, code := range s.codes("MONITOR") {
		m.Monitor = cmp.Or(m.Monitor, readMonitor(code))
	}
	for item := range s.items("CRITIQUE") {
		m.Critique = strings.TrimSpace(m.Critique + " " + item.Text)
	}
}

// readStatus reads "CODE", "CODE,CODE", "CODE,SUBENTRY" or "CODE,,reference".
func (m *Measurement) readStatus(code string) {
	parts := append(strings.Split(code, ","), "")
	codes, other := parts[:1], parts[1]
	if other != "" && !strings.ContainsFunc(other, unicode.IsDigit) {
		codes, other = parts[:2], ""
	}
	for _, status := range codes {
		flag, known := statusFlags[status]
		m.flag(flag)
		switch {
		case !known:
			m.Excluded = "an unknown STATUS (" + status + ")"
		case status == "SPSDD":
			m.Needs, m.Successor = append(m.Needs, Superseded), cmp.Or(m.Successor, other)
		case status == "OUTDT":
			m.Successor = cmp.Or(m.Successor, other)
		}
	}
}

// MonitorName gives one name to all spellings of a monitor reaction.
func MonitorName(r nuclear.Reaction) string { return pooled(r).String() }

// readMonitor names the reaction of a MONITOR code, if it is a single one.
func readMonitor(code string) string {
	if strings.HasPrefix(code, "(MONIT") {
		_, code, _ = exfor.CutParenthesised(code)
	}
	reaction, err := exfor.ParseReaction(code)
	if err != nil || reaction.Terms != nil {
		return ""
	}
	if t := readTerm(reaction, reaction); t.reaction.Channel != "" && !t.variable {
		return MonitorName(t.reaction)
	}
	return ""
}

// A decay is one code of DECAY-DATA: "(flag)nuclide,half-life,radiations".
type decay struct {
	code      string
	nuclide   nuclear.Nuclide
	labelled  bool // its suffix names a state as we count them
	halfLifeS float64
}

func (s source) decays() []decay {
	var all []decay
	for _, code := range s.codes("DECAY-DATA") {
		_, code, _ = exfor.CutParenthesised(code)
		parts := append(strings.Split(code, ","), "")
		n, suffix, ok := readNuclide(parts[0])
		if !ok {
			continue
		}
		d := decay{code: code, nuclide: n}
		d.nuclide.State, d.labelled = nuclear.ParseState(suffix)
		number := strings.TrimRightFunc(parts[1], unicode.IsLetter)
		if value, err := strconv.ParseFloat(number, 64); err == nil {
			d.halfLifeS = finite(value * timeUnits[parts[1][len(number):]])
		}
		all = append(all, d)
	}
	return all
}

// countsDecays reports whether the methods or detectors are those of activation.
func (s source) countsDecays(methods []string) bool {
	detected := s.words("PART-DET")
	// Old entries give a stack of foils and a counter as their only sign of activation.
	stack := slices.Contains(methods, "STTA") && detected == nil &&
		!slices.ContainsFunc(s.words("DETECTOR"), func(code string) bool { return !slices.Contains(decayDetectors, code) })
	return stack || anyOf(methods, decayMethods) || anyOf(detected, decayRadiations)
}

func anyOf(codes, wanted []string) bool {
	return slices.ContainsFunc(codes, func(code string) bool { return slices.Contains(wanted, code) })
}

// describeProduct decides whether the product itself was counted, and checks its half-life.
func describeProduct(m *Measurement, decays []decay, countsDecays bool) {
	product := m.Reaction.Product
	if !m.Reaction.HasProduct() {
		return
	}
	for _, d := range decays {
		if d.nuclide.A == product.A {
			m.Decay = append(m.Decay, d.code)
		}
	}
	if oddS := oddHalfLifeS(product, decays); oddS > 0 && m.Excluded == "" {
		m.OddHalfLifeS = oddS
		m.flag(flagHalfLife)
	}
	byDecay := countsDecays || m.Decay != nil || product.State != nuclear.AllStates
	m.CountsProduct = m.Reaction.Channel == nuclear.Fission || anyOf(m.Methods, massMethods) ||
		byDecay && !product.Stable() && product.HalfLifeS() > 1e-3
}

// oddHalfLifeS gives a compiled half-life that contradicts the product's label, or zero.
// That of an isomer contradicts a total if no other state was counted.
func oddHalfLifeS(product nuclear.Nuclide, decays []decay) float64 {
	var oddS, isomerS float64
	onlyIsomers := product.State == nuclear.AllStates
	for _, d := range decays {
		if d.nuclide.Whole() != product.Whole() {
			continue
		}
		if d.labelled && d.nuclide == product && d.halfLifeS > 0 {
			if fitsLabel(product, d.halfLifeS) {
				return 0
			}
			oddS = cmp.Or(oddS, d.halfLifeS)
		}
		onlyIsomers, isomerS = onlyIsomers && d.nuclide.State > nuclear.Ground, cmp.Or(isomerS, d.halfLifeS)
	}
	if onlyIsomers {
		return isomerS
	}
	return oddS
}

// fitsLabel reports whether a half-life is within a factor of two of the state's,
// and no other state fits it far better. A total may be counted through any state.
func fitsLabel(n nuclear.Nuclide, halfLifeS float64) bool {
	distance := func(s nuclear.State) float64 { return math.Abs(math.Log(n.In(s).HalfLifeS() / halfLifeS)) }
	nearest := min(distance(nuclear.Ground), distance(nuclear.M1), distance(nuclear.M2), distance(nuclear.M3))
	switch {
	case n.HalfLifeS() == 0 && n.State <= nuclear.Ground:
		return true
	case n.State == nuclear.AllStates:
		return nearest < math.Ln2
	}
	return distance(n.State) < min(math.Ln2, nearest+0.25)
}
