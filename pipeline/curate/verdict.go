package curate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/x4eval/x4eval/evaluate"
)

// The tests between the kinds, as ln(ratio) and in standard deviations.
const (
	// leastGap is the smallest difference that is worth keeping the kinds apart for.
	leastGap = 0.12
	// A group of datasets coded as independent must lie this far below the cumulative data.
	groupPull = 2
	// With no such evidence one dataset must lie far lower, or trimming the
	// low side of ordinary scatter would bias the curve upward.
	loneGap, lonePull = 0.4, 2.5
	// sameEnergy is the relative distance within which two points are compared directly.
	sameEnergy = 0.02
)

// A verdict is what comparing the kinds of yield showed.
type verdict struct {
	differ           bool
	finding          string              // in a sentence
	lower            map[*Dataset]string // the datasets that are not cumulative, and how we know
	followCumulative map[*Dataset]bool   // the unstated ones that are not independent
}

// judge compares the other datasets with the cumulative ones.
func (k *kinds) judge(ctx context.Context) verdict {
	others := slices.Concat(k.independent, k.unstated)
	if len(k.cumulative) == 0 || len(others) == 0 {
		return verdict{}
	}
	offsets := k.offsets(ctx, others, k.cumulative)
	v := verdict{lower: map[*Dataset]string{}, followCumulative: map[*Dataset]bool{}}

	gap := k.pairedGap()
	if gap.Points == 0 {
		gap = typical(k.independent, offsets)
	}
	v.differ = gap.LogRatio < -leastGap && gap.Pull() < -groupPull
	if whole := typical(others, offsets); gap.Points == 0 {
		gap, v.differ = whole, whole.LogRatio < -loneGap && whole.Pull() < -lonePull
	}
	for _, d := range others {
		if o := offsets[d]; o.LogRatio < -loneGap && o.Pull() < -lonePull {
			v.lower[d] = fmt.Sprintf("it lies clearly lower than the cumulative data, at %.0f%%", 100*math.Exp(o.LogRatio))
		}
	}

	switch {
	case gap.Points == 0:
		v.finding = "The cumulative data share no energies with the others, so the kinds could not be compared."
	case !v.differ:
		v.finding = fmt.Sprintf("The kinds of yield don't differ clearly: the other data lie at %.0f%% of the cumulative.", 100*math.Exp(gap.LogRatio))
	default:
		v.finding = fmt.Sprintf("The kinds of yield differ: the independent data lie at %.0f%% of the cumulative.", 100*math.Exp(gap.LogRatio))
		k.divide(ctx, &v, offsets, gap)
	}
	return v
}

// divide gives each unstated dataset to the kind that it lies nearer to. One
// that is within a standard deviation of the other kind stays with both.
func (k *kinds) divide(ctx context.Context, v *verdict, fromCumulative map[*Dataset]evaluate.Offset, gap evaluate.Offset) {
	for _, d := range k.independent {
		paired := slices.ContainsFunc(k.cumulative, func(c *Dataset) bool { return c.Entry == d.Entry })
		if o := fromCumulative[d]; paired || o.Points == 0 || o.LogRatio < -leastGap/2 {
			v.lower[d] = "it is the independent yield, which is lower than the cumulative"
		}
	}
	fromIndependent := k.offsets(ctx, k.unstated, k.independent)
	for _, d := range k.unstated {
		c, i := fromCumulative[d], fromIndependent[d]
		switch {
		case c.Points == 0 && i.Points == 0:
			continue
		case i.Points == 0:
			i.LogRatio, i.SD = c.LogRatio-gap.LogRatio, c.SD
		case c.Points == 0:
			c.LogRatio, c.SD = i.LogRatio+gap.LogRatio, i.SD
		}
		switch {
		case i.LogRatio-c.LogRatio < leastGap: // at its energies the kinds agree
		case c.LogRatio+i.LogRatio > 0:
			v.followCumulative[d] = i.LogRatio > i.SD
			delete(v.lower, d)
		case c.LogRatio < -c.SD:
			v.lower[d] = fmt.Sprintf("it lies at %.0f%% of the cumulative data, nearer to the independent", 100*math.Exp(c.LogRatio))
		}
	}
}

// offsets measures each dataset against a curve through the reference datasets.
// Where they are too few for a curve, or it doesn't reach, it compares points of equal energy.
func (k *kinds) offsets(ctx context.Context, datasets, reference []*Dataset) map[*Dataset]evaluate.Offset {
	offsets := map[*Dataset]evaluate.Offset{}
	if len(datasets) == 0 {
		return offsets
	}
	curve := k.fit(ctx, reference)
	for _, d := range datasets {
		fed := d.Fitted()
		fed.Points = slices.DeleteFunc(slices.Clone(fed.Points), func(p evaluate.Point) bool { return p.EnergyMeV <= k.fedMeV })
		if curve != nil {
			offsets[d] = evaluate.Compare(curve, fed)
		} else {
			offsets[d] = k.withoutCurve(ctx, d, reference)
		}
	}
	return offsets
}

// withoutCurve measures a dataset against one or two energies' worth of
// reference points: directly if it can, else by a curve through the dataset.
func (k *kinds) withoutCurve(ctx context.Context, d *Dataset, reference []*Dataset) evaluate.Offset {
	const twoExperiments = 0.15 // how far apart they ordinarily lie, beyond their stated errors
	if o := k.atEqualEnergies([]*Dataset{d}, reference); o.Points > 0 {
		o.SD = math.Hypot(o.SD, twoExperiments)
		return o
	}
	curve := k.fit(ctx, []*Dataset{d})
	if curve == nil {
		return evaluate.Offset{}
	}
	var points evaluate.Dataset
	for _, r := range reference {
		points.Points = append(points.Points, r.Fitted().Points...)
	}
	o := evaluate.Compare(curve, points)
	o.LogRatio = -o.LogRatio
	return o
}

// pairedGap compares the kinds inside the entries that give both. Their errors
// mostly cancel, so this is the best evidence there is.
func (k *kinds) pairedGap() evaluate.Offset {
	var ratios []float64
	for _, d := range k.independent {
		twins := slices.DeleteFunc(slices.Clone(k.cumulative), func(c *Dataset) bool { return c.Entry != d.Entry })
		if o := k.atEqualEnergies([]*Dataset{d}, twins); o.Points > 0 {
			ratios = append(ratios, o.LogRatio)
		}
	}
	return evaluate.Offset{LogRatio: median(ratios), SD: leastGap / groupPull, Points: len(ratios)}
}

// atEqualEnergies gives the median ratio of points to reference points of their own energy.
func (k *kinds) atEqualEnergies(datasets, reference []*Dataset) evaluate.Offset {
	usable := func(datasets []*Dataset) (points []evaluate.Point) {
		for _, d := range datasets {
			points = append(points, d.Fitted().Points...)
		}
		points = slices.DeleteFunc(points, func(p evaluate.Point) bool { return p.SigmaMb <= 0 || p.EnergyMeV <= k.fedMeV })
		slices.SortStableFunc(points, func(p, q evaluate.Point) int { return cmp.Compare(p.EnergyMeV, q.EnergyMeV) })
		return points
	}
	var ratios, sds []float64
	against := usable(reference)
	for _, p := range usable(datasets) {
		for len(against) > 1 && math.Abs(against[1].EnergyMeV-p.EnergyMeV) <= math.Abs(against[0].EnergyMeV-p.EnergyMeV) {
			against = against[1:]
		}
		if len(against) > 0 && math.Abs(against[0].EnergyMeV/p.EnergyMeV-1) < sameEnergy {
			q := against[0]
			ratios, sds = append(ratios, math.Log(p.SigmaMb/q.SigmaMb)), append(sds, math.Hypot(p.UncMb/p.SigmaMb, q.UncMb/q.SigmaMb))
		}
	}
	return evaluate.Offset{LogRatio: median(ratios), SD: median(sds), Points: len(ratios)}
}

// typical gives the median offset of a group. Half of each variance is taken to
// be the reference's, which more experiments don't reduce.
func typical(group []*Dataset, offsets map[*Dataset]evaluate.Offset) evaluate.Offset {
	var ratios, sds []float64
	experiments := map[string]bool{}
	for _, d := range group {
		if o := offsets[d]; o.Points > 0 {
			ratios, sds, experiments[d.Entry] = append(ratios, o.LogRatio), append(sds, o.SD), true
		}
	}
	if len(ratios) == 0 {
		return evaluate.Offset{}
	}
	return evaluate.Offset{LogRatio: median(ratios), SD: median(sds) * math.Sqrt(0.5+0.5/float64(len(experiments))), Points: len(ratios)}
}

// median sorts its argument, and gives zero for none.
func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
