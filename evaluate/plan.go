package evaluate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Design is an experiment whose energies are still to be chosen.
type Design struct {
	Points int

	// BeamsMeV are the energies on offer. With none, any from MinMeV to MaxMeV
	// will do; if those are zero too, any in the curves' valid ranges.
	BeamsMeV       []float64
	MinMeV, MaxMeV float64

	// Unc is the total uncertainty expected of each point, and UncCorr the part
	// of it that all share. They are fractions, and are taken at their word.
	Unc, UncCorr float64

	// The uncertainty is to be cut from GoalMinMeV to GoalMaxMeV. If they are
	// zero, that is a curve's valid range together with the energies named above.
	GoalMinMeV, GoalMaxMeV float64
}

// The limits of a design.
const (
	MostPlannedPoints = 100
	MostBeams         = 500
	leastOwnUnc       = 1e-3 // of the part that a point shares with no other
)

// Check reports what is wrong with the design.
func (d Design) Check() error {
	switch beams := len(distinct(d.BeamsMeV)); {
	case d.Points < 1 || d.Points > MostPlannedPoints:
		return fmt.Errorf("the number of points must be from 1 to %d", MostPlannedPoints)
	case beams > MostBeams:
		return fmt.Errorf("at most %d beam energies can be on offer", MostBeams)
	case beams > 0 && d.Points > beams:
		return fmt.Errorf("%d points can't be chosen from %d beam energies", d.Points, beams)
	case !(d.UncCorr >= 0 && d.Unc > 0 && d.Unc*d.Unc-d.UncCorr*d.UncCorr >= 0.999*leastOwnUnc*leastOwnUnc):
		return errors.New("the total uncertainty must exceed its correlated part, and leave each point at least 0.1% of its own")
	}
	return nil
}

// A Plan is the energies that cut the uncertainty most.
type Plan struct {
	EnergiesMeV []float64  // the most useful first
	Forecasts   []Forecast // for each curve
}

// A Forecast says what a plan would do for one curve.
type Forecast struct {
	// MeanSD[k] is the root mean square of sd_log over the goal, once the plan's
	// first k points are measured. It is even in ln E, except that energies where
	// the curve is below a tenth of its peak count in proportion.
	MeanSD []float64

	GoalMeV           []float64
	SDBefore, SDAfter []float64 // sd_log at GoalMeV, now and with all the points
}

// Cut gives the share of the mean uncertainty that the first k points remove.
func (f Forecast) Cut(k int) float64 { return 1 - f.MeanSD[k]/f.MeanSD[0] }

// PlanFor chooses energies at which one irradiation measures all the curves.
// It minimises the sum of their mean variances, each relative to its present
// one: point by point, and then by exchanging points while that helps. The
// hyperparameters are held, so the forecast doesn't depend on what is measured.
func PlanFor(d Design, curves ...*Evaluation) (Plan, error) {
	if err := d.Check(); err != nil {
		return Plan{}, err
	}
	beams := d.beams(curves)
	if len(beams) < d.Points {
		return Plan{}, fmt.Errorf("the range is too narrow for %d points", d.Points)
	}
	now := make(beliefs, len(curves))
	for i, curve := range curves {
		if err := d.Reaches(curve); err != nil {
			return Plan{}, err
		}
		now[i] = newBelief(curve, d, beams)
	}
	all := make([]int, len(beams))
	for i := range all {
		all[i] = i
	}
	chosen := now.exchange(now.clone().choose(d.Points, all), all)
	chosen = now.clone().choose(d.Points, chosen)

	var plan Plan
	for _, beam := range chosen {
		plan.EnergiesMeV = append(plan.EnergiesMeV, beams[beam])
	}
	for _, b := range now {
		plan.Forecasts = append(plan.Forecasts, b.forecast(chosen))
	}
	return plan, nil
}

func distinct(values []float64) []float64 {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// beams gives the energies to choose from, with no more digits than their spacing needs.
func (d Design) beams(curves []*Evaluation) []float64 {
	if len(d.BeamsMeV) > 0 {
		return distinct(d.BeamsMeV)
	}
	low, high := math.Inf(1), 0.0
	for _, curve := range curves {
		low, high = min(low, curve.MinMeV), max(high, curve.MaxMeV)
	}
	low, high = cmp.Or(d.MinMeV, low), cmp.Or(d.MaxMeV, high)
	digits := 3
	if high < 3*low {
		digits = 4
	}
	beams := floats.LogSpan(make([]float64, 160), low, high)
	for i, energy := range beams {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(energy, 'g', digits, 64), 64)
		beams[i] = min(max(rounded, low), high)
	}
	return distinct(beams)
}

// Reaches returns [ErrRefused] if the goal, or every energy on offer, lies
// below a curve's first data, where the model can forecast nothing.
func (d Design) Reaches(e *Evaluation) error {
	highest := cmp.Or(d.MaxMeV, e.MaxMeV)
	if len(d.BeamsMeV) > 0 {
		highest = slices.Max(d.BeamsMeV)
	}
	if min(highest, cmp.Or(d.GoalMaxMeV, highest)) < e.MinMeV {
		return fmt.Errorf("%w: there are none below %.4g MeV, so nothing can be forecast there", ErrRefused, e.MinMeV)
	}
	return nil
}

// goal gives the energies at which a curve's uncertainty matters, from its first data up.
func (d Design) goal(e *Evaluation) []float64 {
	low, high := d.GoalMinMeV, d.GoalMaxMeV
	if high == 0 {
		ends := slices.Concat(d.BeamsMeV, []float64{e.MinMeV, e.MaxMeV, cmp.Or(d.MinMeV, e.MinMeV), cmp.Or(d.MaxMeV, e.MaxMeV)})
		low, high = slices.Min(ends), slices.Max(ends)
	}
	return floats.LogSpan(make([]float64, 200), max(low, e.MinMeV), high)
}

// A belief is what is known of one curve at the goal's energies, and of what
// each beam would measure: z = ln σ + the normalisation error that all points share.
type belief struct {
	goalMeV  []float64
	weights  []float64  // of the goal's energies; they sum to 1
	variance []float64  // of ln σ at the goal's energies
	joint    *mat.Dense // a row for each beam: the covariance of its z with the goal's ln σ, then with every z
	noise    float64    // the variance of a point around its z
	scale    float64    // the mean variance before any new point
}

func newBelief(e *Evaluation, d Design, beamsMeV []float64) *belief {
	goal := d.goal(e)
	n := len(goal)
	b := &belief{goalMeV: goal, weights: make([]float64, n), variance: make([]float64, n), joint: mat.NewDense(len(beamsMeV), n+len(beamsMeV), nil)}
	shared := d.UncCorr * d.UncCorr
	b.noise = d.Unc*d.Unc - shared
	if e.Model == Paper { // which has no correlated errors
		shared, b.noise = 0, math.Pow(math.Log1p(d.Unc), 2)
	}

	covariance := e.LogCovariance(slices.Concat(goal, beamsMeV))
	for i, energy := range goal {
		b.weights[i], b.variance[i] = e.SigmaMb(energy), covariance.At(i, i)
	}
	tenth := floats.Max(b.weights) / 10
	for i := range b.weights {
		b.weights[i] = min(b.weights[i], tenth)
	}
	floats.Scale(1/floats.Sum(b.weights), b.weights)
	b.scale = floats.Dot(b.weights, b.variance)

	for i, energy := range beamsMeV {
		if energy < e.MinMeV {
			continue // the model says nothing below the first data, so no gain can be forecast
		}
		row := b.joint.RawRowView(i)
		mat.Row(row, n+i, covariance)
		for j, other := range beamsMeV {
			if other >= e.MinMeV {
				row[n+j] += shared
			}
		}
	}
	return b
}

// gain gives the share of the first mean variance that a point at the beam would remove.
func (b *belief) gain(beam int) float64 {
	row, sum := b.joint.RawRowView(beam), 0.0
	for i, weight := range b.weights {
		sum += weight * row[i] * row[i]
	}
	return sum / (row[len(b.weights)+beam] + b.noise) / b.scale
}

// measure conditions on a point at the beam if sign is 1, and forgets such a point if it is −1:
//
//	S ← S − s sᵀ / (var z ± noise), where s is the covariance with the beam's z
func (b *belief) measure(beam int, sign float64) {
	n, s := len(b.weights), slices.Clone(b.joint.RawRowView(beam))
	factor := -1 / (s[n+beam] + sign*b.noise)
	for i := range b.variance {
		b.variance[i] += factor * s[i] * s[i]
	}
	for i, value := range s[n:] {
		floats.AddScaled(b.joint.RawRowView(i), factor*value, s)
	}
}

// forecast measures the chosen beams in turn.
func (b *belief) forecast(chosen []int) Forecast {
	sds := func() []float64 {
		values := make([]float64, len(b.variance))
		for i, variance := range b.variance {
			values[i] = math.Sqrt(max(variance, 0))
		}
		return values
	}
	f := Forecast{GoalMeV: b.goalMeV, SDBefore: sds(), MeanSD: []float64{math.Sqrt(b.scale)}}
	for _, beam := range chosen {
		b.measure(beam, 1)
		f.MeanSD = append(f.MeanSD, math.Sqrt(max(floats.Dot(b.weights, b.variance), 0)))
	}
	f.SDAfter = sds()
	return f
}

// beliefs are those of all the curves that one irradiation measures.
type beliefs []*belief

func (all beliefs) clone() beliefs {
	copies := make(beliefs, len(all))
	for i, b := range all {
		copied := *b
		copied.variance, copied.joint = slices.Clone(b.variance), mat.DenseCopyOf(b.joint)
		copies[i] = &copied
	}
	return copies
}

func (all beliefs) measure(beam int, sign float64) {
	for _, b := range all {
		b.measure(beam, sign)
	}
}

// best gives the beam on offer, and not yet taken, that gains the most.
func (all beliefs) best(offered, taken []int) int {
	best, most := -1, math.Inf(-1)
	for _, beam := range offered {
		gain := 0.0
		for _, b := range all {
			gain += b.gain(beam)
		}
		if (best < 0 || gain > most) && !slices.Contains(taken, beam) {
			best, most = beam, gain
		}
	}
	return best
}

// choose measures n of the offered beams, each the best at its turn.
func (all beliefs) choose(n int, offered []int) (chosen []int) {
	for range n {
		beam := all.best(offered, chosen)
		all.measure(beam, 1)
		chosen = append(chosen, beam)
	}
	return chosen
}

// exchange moves each chosen point to its best place given the others, until none moves.
func (all beliefs) exchange(chosen, offered []int) []int {
	const mostRounds = 12
	for range mostRounds {
		// A fresh start in each round keeps the rounding errors of forgetting from piling up.
		after, before := all.clone(), slices.Clone(chosen)
		for _, beam := range chosen {
			after.measure(beam, 1)
		}
		for i := range chosen {
			after.measure(chosen[i], -1)
			chosen[i] = -1
			chosen[i] = after.best(offered, chosen)
			after.measure(chosen[i], 1)
		}
		if slices.Equal(chosen, before) {
			break
		}
	}
	return chosen
}
