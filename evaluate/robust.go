package evaluate

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/x4eval/x4eval/evaluate/gp"
	"github.com/x4eval/x4eval/exfor/nuclear"
)

// A robustFit is the working state of the robust model of docs/method.md.
type robustFit struct {
	priors      *Priors
	reaction    traits
	channel     opening
	level       float64 // the median ln σ, which the targets are measured from
	experiments []*experiment
	discord     float64 // how much more this reaction's experiments disagree than is usual, as a variance
	shapeShare  float64 // the part of the drift and shift that the fit allows for; see finishRobust
	averaged    int     // points

	prior     *curvePrior
	search    *search
	info      gp.Information
	posterior gp.Posterior
	scratch   gp.Arena
}

var errSingular = errors.New("the covariance of the data is singular")

func (e *Evaluation) fitRobust(ctx context.Context, problem Problem, data []series, priors *Priors) (fitted, error) {
	f := newRobustFit(problem, data, priors, e.MinMeV, e.MaxMeV)
	if err := f.iterate(ctx); err != nil {
		return nil, err
	}
	return f, e.finishRobust(f)
}

func newRobustFit(problem Problem, data []series, priors *Priors, minMeV, maxMeV float64) *robustFit {
	f := &robustFit{priors: priors, reaction: reactionTraits(problem, minMeV), channel: newOpening(problem), discord: 1, shapeShare: 1}
	binWidth := clamp(math.Log(maxMeV/minMeV)/(2*maxKnots), 1e-5, 0.03)
	siblings := map[string]int{}
	for _, s := range data {
		siblings[s.experiment()]++
	}
	for _, s := range data {
		f.add(s, siblings[s.experiment()], binWidth)
	}
	energies, logs := []float64{minMeV, maxMeV}, []float64{}
	for _, x := range f.experiments {
		for i := range x.observations {
			o := &x.observations[i]
			o.fitted = math.Log(max(o.sigmaMb, o.absoluteUncMb))
			energies, logs = append(energies, o.energyMeV), append(logs, o.fitted)
		}
	}
	slices.Sort(energies)
	f.level = median(logs)
	f.prior = newCurvePrior(priors, problem, &f.reaction, f.channel, slices.Compact(energies))

	setFreedoms(f.experiments)
	offsetSDs, offsets := f.shareMonitors(problem.Reaction.Projectile)
	size, scratch := f.prior.spline.Size()+len(offsetSDs), 0
	for k, x := range f.experiments {
		values := make([]gp.Basis, len(x.observations))
		x.slopes = make([]gp.Basis, len(values))
		for i := range values {
			values[i], x.slopes[i] = f.prior.spline.At(x.observations[i].logEnergy)
		}
		x.bumps = x.driftBasis()
		x.Block = gp.NewBlock(values, offsets[k], x.columns())
		scratch = max(scratch, x.ScratchSize())
	}
	f.search, f.scratch = newSearch(f.prior, size), make(gp.Arena, scratch)
	f.prior.fix(f.search.smoother.Fixed, offsetSDs)
	f.info, f.posterior = gp.NewInformation(size), gp.NewPosterior(size)
	return f
}

// mostSets bounds the datasets that share one block, whose cost is their square.
const mostSets = 24

// add puts a dataset into its experiment. Datasets arrive sorted by experiment.
func (f *robustFit) add(s series, siblings int, binWidth float64) {
	summary := statedBy(s)
	observations, averaged := observe(s, summary, binWidth)
	f.averaged += averaged
	described := f.reaction
	described.describeDataset(s, summary, siblings)
	for i := range observations {
		o := &observations[i]
		o.logEnergy, o.traits = math.Log(o.energyMeV), described
		o.traits.describeEnergy(o.energyMeV, f.channel)
		o.traits[degraded] = min(math.Log(s.points[len(s.points)-1].EnergyMeV/o.energyMeV), 2.5)
		for l := range errorLaws {
			o.logSizes[l] = f.priors.predict(l, &o.traits)
		}
	}

	trusted := s.Trusted && summary.typical > 0
	var x *experiment
	for _, other := range slices.Backward(f.experiments) {
		if other.sets[0].experiment() != s.experiment() || trusted {
			break
		}
		if !other.trusted && len(other.sets) < mostSets {
			x = other
			break
		}
	}
	if x == nil {
		x = &experiment{trusted: trusted, factor: 1}
		f.experiments = append(f.experiments, x)
	}
	from := len(x.observations)
	if x.observations = append(x.observations, observations...); from == 0 {
		x.observations = observations
	}
	x.sets = append(x.sets, &measurement{series: s, from: from, to: len(x.observations), factor: 1, scatter: 1})
}

// shareMonitors sets up the errors that never average away: one that all
// experiments share, through decay data and the standards behind their
// monitors, and one for each monitor that several use. It gives their sizes,
// and for each experiment the coefficients that it takes.
func (f *robustFit) shareMonitors(projectile nuclear.Projectile) (sds []float64, offsets [][]int) {
	const mostMonitors = 6
	common, monitor := 0.025, 0.03
	if projectile == nuclear.Neutron {
		common, monitor = 0.015, 0.015
	}
	users := map[string]int{}
	for _, x := range f.experiments {
		users[x.sets[0].Monitor]++
	}
	var shared []string
	for name, count := range users {
		if name != "" && count > 1 {
			shared = append(shared, name)
		}
	}
	slices.Sort(shared)
	slices.SortStableFunc(shared, func(a, b string) int { return users[b] - users[a] })
	shared = shared[:min(len(shared), mostMonitors)]

	first := f.prior.spline.Size()
	offsets = make([][]int, len(f.experiments))
	for k, x := range f.experiments {
		if x.trusted {
			continue
		}
		offsets[k] = []int{first}
		if m := slices.Index(shared, x.sets[0].Monitor); m >= 0 {
			offsets[k] = append(offsets[k], first+1+m)
		}
	}
	return append([]float64{common}, slices.Repeat([]float64{monitor}, len(shared))...), offsets
}

// iterate alternates between the curve, given the sizes of the errors, and those
// sizes, given the curve. More rounds than these don't predict experiments any better.
func (f *robustFit) iterate(ctx context.Context) error {
	const rounds = 7
	for round := range rounds {
		if err := ctx.Err(); err != nil {
			return err
		}
		f.sizeErrors(round == 0)
		if err := f.solve(1); err != nil {
			return err
		}
		f.reweigh(round == 0)
	}
	return nil
}

// sizeErrors applies the laws at each observation, given the curve's slope and height there.
// The first round is blind: it knows no slope and no outlier yet, so it doubts every point.
func (f *robustFit) sizeErrors(blind bool) {
	const steepest = 30 // beyond this a shift is far from linear
	coefficients := f.posterior.Mean
	peak, peakMeV := math.Inf(-1), 0.0
	for _, x := range f.experiments {
		for i, basis := range x.Basis {
			if height := basis.Dot(coefficients); height > peak {
				peak, peakMeV = height, x.observations[i].energyMeV
			}
		}
	}
	for _, x := range f.experiments {
		for i := range x.observations {
			o := &x.observations[i]
			t := &o.traits
			o.slope = clamp(x.slopes[i].Dot(coefficients), -steepest, steepest)
			depth := min(peak-x.Basis[i].Dot(coefficients), 6)
			t[belowPeak], t[pastPeak] = depth*indicator(o.energyMeV < peakMeV), depth*indicator(o.energyMeV >= peakMeV)
			t[steepness] = math.Log1p(math.Abs(o.slope))
			for l := range errorLaws {
				c := &f.priors[l]
				o.sizes[l] = math.Exp(o.logSizes[l] + c[belowPeak]*t[belowPeak] + c[pastPeak]*t[pastPeak] + c[steepness]*t[steepness])
			}
			if blind {
				o.sizes[noiseFloor] += 0.15
				o.sizes[driftError] *= 2
			}
		}
	}
}

// observe hands the data to the smoother.
func (f *robustFit) observe() error {
	f.info.Clear()
	for _, x := range f.experiments {
		x.load(f)
		x.AddTo(f.info, f.scratch)
	}
	if !f.search.smoother.Observe(f.info) {
		return errSingular
	}
	return nil
}

// solve fits the curve with the present errors, after some steps of the hyperparameters.
func (f *robustFit) solve(steps int) error {
	if err := f.observe(); err != nil {
		return err
	}
	f.search.climb(steps)
	return f.infer()
}

func (f *robustFit) infer() error {
	if math.IsInf(f.search.logPosterior, 0) {
		return errSingular
	}
	f.search.smoother.PosteriorTo(f.posterior)
	for _, x := range f.experiments {
		x.Infer(f.posterior, f.scratch)
	}
	return nil
}

func (f *robustFit) reweigh(blind bool) {
	squares, determined := 0.0, 0.0
	for _, x := range f.experiments {
		s, d := x.reweigh(f.level)
		squares, determined = squares+s*f.discord, determined+d
		if blind {
			for _, set := range x.sets {
				set.scatter = max(set.scatter, 1)
			}
		}
	}
	if !blind {
		f.discord = rescale(discordFreedom, squares, determined)
	}
}
