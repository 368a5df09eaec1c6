package evaluate

import "math"

const (
	// Below its first data a curve falls to zero within this ratio of energies. A
	// line down to the threshold would invent production under the Coulomb barrier.
	onsetRatio = 0.8
	// fallSD is the sd_log that the fall has added by the onset.
	fallSD = 1.5
	// near is the ratio of energies within which a value still rests on a point.
	near = 1.1
)

// An Interval is a range of energies.
type Interval struct{ FromMeV, ToMeV float64 }

// setRange sets the valid range and its gaps from the sorted energies of the data.
func (e *Evaluation) setRange(energiesMeV []float64) {
	e.MinMeV, e.MaxMeV = energiesMeV[0], energiesMeV[len(energiesMeV)-1]
	e.OnsetMeV = max(e.ThresholdMeV, onsetRatio*e.MinMeV)
	e.findGaps(energiesMeV)
}

// findGaps finds the stretches of the valid range that lie far from these sorted
// energies. Where they stop short of an end, all of the rest is a gap.
func (e *Evaluation) findGaps(energiesMeV []float64) {
	e.Gaps = nil
	from, longest := e.MinMeV/near, near*near
	for _, to := range energiesMeV {
		if to > longest*from {
			e.Gaps = append(e.Gaps, Interval{from, to})
		}
		// Above some 200 MeV curves have no structure left, so data may lie further apart.
		from, longest = to, 2+2*indicator(to > 200)
	}
	if e.MaxMeV > near*from {
		e.Gaps = append(e.Gaps, Interval{from, near * e.MaxMeV})
	}
}

func (e *Evaluation) flag(energyMeV float64) Flag {
	switch {
	case energyMeV <= e.ThresholdMeV:
		return BelowThreshold
	case energyMeV < e.ResonanceEndMeV:
		return InResonances
	case energyMeV <= e.OnsetMeV:
		return NotEvaluated
	case energyMeV < e.MinMeV || energyMeV > e.MaxMeV:
		return Extrapolated
	}
	for _, gap := range e.Gaps {
		if energyMeV/near >= gap.FromMeV && near*energyMeV <= gap.ToMeV {
			return InGap
		}
	}
	return ""
}

// fallen gives how far an energy lies from the first data (0) to the onset (1).
func (e *Evaluation) fallen(energyMeV float64) float64 {
	return clamp((e.MinMeV-energyMeV)/(e.MinMeV-e.OnsetMeV), 0, 1)
}

// fall gives σ(E)/σ(MinMeV) between the onset and the first data. It leaves the
// data along the curve's rise, if it has one, and meets zero along a straight line.
func (e *Evaluation) fall(energyMeV float64) float64 {
	s, step := e.fallen(energyMeV), 0.01*min(e.MinMeV-e.OnsetMeV, e.MaxMeV-e.MinMeV)
	slope := (e.curve.mean(e.MinMeV+step) - e.curve.mean(e.MinMeV)) / step
	drop := clamp(slope*(e.MinMeV-e.OnsetMeV), 0, 8)
	return math.Exp(-drop*(s-s*s/4)) * (1 - s*s)
}

// fallCovariance gives what the fall adds to S: a random walk away from the first data.
func (e *Evaluation) fallCovariance(aMeV, bMeV float64) float64 {
	if max(aMeV, bMeV) >= e.MinMeV {
		return 0
	}
	return square(fallSD * e.fallen(max(aMeV, bMeV)))
}
