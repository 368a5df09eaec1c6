package evaluate

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"sync"
)

// A trait is one number that describes a reaction, a dataset or a point.
type trait int

const (
	always trait = iota

	// Of the reaction.
	byNeutron
	byPhoton
	byDeuteron // or triton
	byHelium
	noThreshold // neutron capture, total and the like
	isTotal
	isFission
	isOneState
	isNatural
	lightness // ln(40/A), for a target lighter than that
	heaviness // ln(A/40), for a heavier one
	farProduct
	onlyNeutronsOut
	neutronInNeutronsOut
	alphaOut // the ejectiles could include an α particle
	knockOut // the product is the target's element, or one proton less, and the projectile could leave again
	isCapture
	isFragment // far lighter than the target: from fission or fragmentation
	headroom   // ln(1 − threshold/E) at the first data

	// Of the dataset.
	age // (2000 − year)/30
	neutronAge
	statedUnc // ln(relative uncertainty/10%)
	neutronStatedUnc
	noUnc
	hasCorrelated
	fromFigure
	pointCount // ln(points/8)
	setCount   // ln(the datasets of its experiment): repeats average some errors away

	// Of the energy.
	below3MeV // ln(3 MeV/E), where that is positive
	above30MeV
	above150MeV
	above1GeV
	early     // how far the energy lies before the usual peak, as ln of the excitation
	late      // and how far after it
	near14MeV // where neutron generators work
	degraded  // ln(the dataset's highest energy/E): the depth in a foil stack

	// Of the fitted curve at the point. These change from round to round.
	belowPeak // ln(peak/σ), on the way up
	pastPeak  // ln(peak/σ), on the way down
	steepness // ln(1 + |d ln σ/d ln E|)

	traitCount
)

var traitNames = [traitCount]string{
	"always", "neutron", "photon", "deuteron", "helium", "no_threshold", "total", "fission", "one_state", "natural",
	"lightness", "heaviness", "far_product", "only_neutrons_out", "neutron_in_neutrons_out", "alpha_out", "knock_out", "capture", "fragment",
	"headroom",
	"age", "neutron_age", "stated_unc", "neutron_stated_unc", "no_unc", "has_correlated", "from_figure", "point_count",
	"set_count",
	"below_3mev", "above_30mev", "above_150mev", "above_1gev", "early", "late", "near_14mev", "degraded",
	"below_peak", "past_peak", "steepness",
}

type traits [traitCount]float64

// A law predicts one number of the model as a linear function of the traits.
type law int

const (
	// The logarithms of the sizes of errors.
	scaleError   law = iota // of an experiment's normalisation, beyond the stated correlated part
	datasetError            // of one dataset's, among several of an experiment
	driftError              // of the shape, smooth in energy
	shiftError              // of the energy scale
	stackError              // of the energy lost in a foil stack
	statedFactor            // what the stated uncorrelated uncertainty is multiplied by
	noiseFloor              // the noise beyond that
	energyNoise             // of each point's energy

	// The prior of the curve.
	logAmplitude
	logRate // how fast the warped axis runs
	logGap  // ln(1 − E0/E) at the first data
	risePower
	barrierPower
	meanSlope // and on: that of the usual curve, in each segment of the excitation

	// The logarithms of the spreads about those.
	amplitudeSpread = iota + law(segments) - 1
	rateSpread
	localRateSpread
	gapSpread
	barrierSpread
	slopeSpread

	lawCount
	errorLaws = energyNoise + 1
)

var lawNames = [lawCount]string{
	"scale", "dataset", "drift", "shift", "stack", "stated", "floor", "energy_noise",
	"amplitude", "rate", "gap", "rise", "barrier",
	"slope0", "slope1", "slope2", "slope3", "slope4", "slope5", "slope6", "slope7", "slope8", "slope9",
	"amplitude_sd", "rate_sd", "local_rate_sd", "gap_sd", "barrier_sd", "slope_sd",
}

// Priors are what the robust model knows before it sees a reaction's data: the
// coefficient of each trait in each law. [Learn] finds them from a library.
type Priors [lawCount]traits

func (p *Priors) predict(l law, t *traits) float64 {
	sum := 0.0
	for i, coefficient := range &p[l] {
		sum += coefficient * t[i]
	}
	return sum
}

// add adds scale times the traits to one law: the chain rule, for a gradient.
func (p *Priors) add(l law, scale float64, t *traits) {
	for i, v := range t {
		p[l][i] += scale * v
	}
}

//go:embed priors.tsv
var priorsText []byte

var defaultPriors = sync.OnceValue(func() *Priors {
	var p Priors
	if err := p.UnmarshalText(priorsText); err != nil {
		panic("evaluate: the embedded priors are broken: " + err.Error())
	}
	return &p
})

// MarshalText writes a table with a row for each trait and a column for each law.
func (p *Priors) MarshalText() ([]byte, error) {
	text := []byte("trait\t" + strings.Join(lawNames[:], "\t") + "\n")
	for t, name := range traitNames {
		text = append(text, name...)
		for l := range lawNames {
			text = strconv.AppendFloat(append(text, '\t'), p[l][t], 'g', 3, 64)
		}
		text = append(text, '\n')
	}
	return text, nil
}

// UnmarshalText reads what MarshalText wrote, after any lines that start with #.
func (p *Priors) UnmarshalText(text []byte) error {
	var rows [][]string
	for line := range strings.Lines(string(text)) {
		if !strings.HasPrefix(line, "#") {
			rows = append(rows, strings.Fields(line))
		}
	}
	if len(rows) != 1+len(traitNames) {
		return fmt.Errorf("%d rows, for a header and %d traits", len(rows), len(traitNames))
	}
	for t, row := range rows[1:] {
		if len(row) != 1+len(lawNames) || row[0] != traitNames[t] {
			return fmt.Errorf("row %d is not %s with %d laws", t+2, traitNames[t], len(lawNames))
		}
		for l, cell := range row[1:] {
			var err error
			if p[l][t], err = strconv.ParseFloat(cell, 64); err != nil {
				return err
			}
		}
	}
	return nil
}
