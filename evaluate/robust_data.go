package evaluate

import (
	"math"
)

// An observation is one point, or the average of several that lie close together.
type observation struct {
	energyMeV, sigmaMb float64
	// The stated uncorrelated uncertainty has a part that scales with the
	// value, and a part that doesn't, as from a background.
	relativeUnc, absoluteUncMb float64
	relativeCorrelated         float64
	energySpread               float64 // relative
	fluctuation                float64 // of an average: its relative error, from the scatter of its points
	members                    []indexedPoint

	traits    traits
	logSizes  [errorLaws]float64 // what the laws predict from the traits that never change
	sizes     [errorLaws]float64
	logEnergy float64 // ln(E/MeV)
	slope     float64 // d ln σ/d ln E of the fitted curve
	fitted    float64 // ln σ that the fit predicts, with the experiment's errors
	variance  float64 // of its noise, before any reweighting
	weight    float64 // Student's t as a scale mixture: near 1, or small for an outlier
}

// stated sums up a dataset's stated uncertainties, relative to its values.
type stated struct{ typical, least, correlated float64 }

func statedBy(s series) stated {
	var totals, correlated []float64
	for _, p := range s.points {
		if p.SigmaMb > 0 && p.UncMb > 0 {
			totals, correlated = append(totals, p.UncMb/p.SigmaMb), append(correlated, min(p.UncCorrMb, p.UncMb)/p.SigmaMb)
		}
	}
	if len(totals) == 0 {
		return stated{}
	}
	return stated{median(totals), min(quantile(totals, 0.25), 0.3), min(median(correlated), 0.5)}
}

// observe turns a dataset into observations. Points that crowd into a bin of the
// given width in ln E are averaged in σ: an average of ln σ would lose the peaks.
func observe(s series, summary stated, binWidth float64) (observations []observation, averaged int) {
	const (
		fewestPoints = 30   // in a dataset that is averaged at all
		fewest       = 4    // in a bin
		wanted       = 12   // in a bin of fluctuating data,
		widest       = 1.05 // which may grow to this ratio of energies to get them
	)
	ratio, dense := math.Exp(binWidth), len(s.points) >= fewestPoints
	rough := dense && roughness(s.points) > max(0.15, 1.5*summary.typical)
	for rest := s.points; len(rest) > 0; {
		n := 1
		for dense && n < len(rest) && (rest[n].EnergyMeV < ratio*rest[0].EnergyMeV ||
			rough && n < wanted && rest[n].EnergyMeV < widest*rest[0].EnergyMeV) {
			n++
		}
		if n < fewest {
			observations, rest = append(observations, single(rest[:1], summary, s.Trusted)), rest[1:]
			continue
		}
		observations, rest = append(observations, average(rest[:n], summary, s.Trusted)), rest[n:]
		averaged += n
	}
	poolFluctuations(observations)
	return observations, averaged
}

// roughness gives the typical relative distance of a point from the mean of its two neighbours.
func roughness(points []indexedPoint) float64 {
	var distances []float64
	for i := 1; i < len(points)-1; i += len(points)/500 + 1 {
		own, between := points[i].SigmaMb, (points[i-1].SigmaMb+points[i+1].SigmaMb)/2
		distances = append(distances, 2*math.Abs(own-between)/max(math.Abs(own)+math.Abs(between), 1e-300))
	}
	return quantile(distances, 0.68)
}

// poolFluctuations shares the scatter among neighbouring averages. A bin that
// catches a peak has both a higher mean and more scatter, so weighting each by
// its own would pull the curve down.
func poolFluctuations(observations []observation) {
	const reach = 4
	own := make([]float64, len(observations))
	for i := range observations {
		own[i] = observations[i].fluctuation
	}
	for i := range observations {
		if own[i] == 0 {
			continue
		}
		variance, count := 0.0, 0.0
		for _, v := range own[max(i-reach, 0):min(i+reach+1, len(own))] {
			variance, count = variance+v*v, count+indicator(v > 0)
		}
		observations[i].fluctuation = math.Sqrt(variance / count)
	}
}

func single(members []indexedPoint, summary stated, trusted bool) observation {
	p := members[0]
	o := observation{energyMeV: p.EnergyMeV, sigmaMb: p.SigmaMb, members: members, weight: 1,
		energySpread: min(p.EnergyUncMeV/p.EnergyMeV, 0.3), relativeCorrelated: summary.correlated}
	scaling := summary.least // the relative uncertainty that is taken to scale with the value
	switch {
	case p.SigmaMb <= 0:
		o.absoluteUncMb = p.UncMb
	case p.UncMb == 0:
		scaling = summary.typical
	case trusted:
		scaling, o.relativeCorrelated = p.UncMb/p.SigmaMb, min(p.UncCorrMb, p.UncMb)/p.SigmaMb
	default:
		scaling = min(p.UncMb/p.SigmaMb, max(scaling, 0.15))
		o.absoluteUncMb = math.Sqrt(max(square(p.UncMb)-square(scaling*p.SigmaMb), 0))
	}
	o.relativeUnc = math.Sqrt(max(square(scaling)-square(o.relativeCorrelated), 0))
	return o
}

// average gives the mean of σ over energy. Each point stands for the stretch
// around it, since scans take more points on a resonance than beside it.
func average(members []indexedPoint, summary stated, trusted bool) observation {
	n := len(members)
	o := observation{members: members, weight: 1}
	span := members[n-1].EnergyMeV - members[0].EnergyMeV
	share := func(i int) float64 {
		if span == 0 {
			return 1 / float64(n)
		}
		stretch := (members[min(i+1, n-1)].EnergyMeV - members[max(i-1, 0)].EnergyMeV) / (2 * span)
		return 0.8*stretch + 0.2/float64(n) // repeats at one energy still count
	}
	for i := range members {
		one, w := single(members[i:i+1], summary, trusted), share(i)
		o.energyMeV += w * one.energyMeV
		o.sigmaMb += w * one.sigmaMb
		o.energySpread += w * one.energySpread
		o.relativeCorrelated += w * one.relativeCorrelated
		o.relativeUnc += square(w * one.relativeUnc)
		o.absoluteUncMb += square(w * one.absoluteUncMb)
	}
	o.energyMeV = clamp(o.energyMeV, members[0].EnergyMeV, members[n-1].EnergyMeV)
	o.relativeUnc, o.absoluteUncMb = math.Sqrt(o.relativeUnc), math.Sqrt(o.absoluteUncMb)

	// Neighbours on one resonance are one sample: count the times that the points cross their mean.
	variance, crossings := 0.0, 1.0
	for i, p := range members {
		variance += share(i) * square(p.SigmaMb-o.sigmaMb)
		if i > 0 && (p.SigmaMb > o.sigmaMb) != (members[i-1].SigmaMb > o.sigmaMb) {
			crossings++
		}
	}
	errorMb := math.Sqrt(variance / min(2*crossings, float64(n)))
	switch {
	case o.sigmaMb <= 0:
		o.absoluteUncMb = max(o.absoluteUncMb, errorMb)
	case !trusted:
		o.fluctuation = min(errorMb/o.sigmaMb, 1)
	}
	return o
}

// linearise gives the observation as a value of ln σ, near the fitted one, and
// the relative size there of its absolute uncertainty. The transform asinh(σ/b)
// is a logarithm where errors scale with the value and linear where they don't,
// so zero and negative values count, and no point gains weight by being low.
func (o *observation) linearise() (logSigma, absolute float64) {
	if o.absoluteUncMb == 0 {
		return math.Log(o.sigmaMb), 0
	}
	// Far below a value the linear model would overshoot.
	fittedMb := max(math.Exp(o.fitted), o.sigmaMb/3, o.absoluteUncMb/100)
	b := o.absoluteUncMb / max(o.relativeUnc, 0.15)
	step := (math.Asinh(o.sigmaMb/b) - math.Asinh(fittedMb/b)) * math.Hypot(fittedMb, b) / fittedMb
	return math.Log(fittedMb) + step, o.absoluteUncMb / fittedMb
}
