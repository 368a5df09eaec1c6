package evaluate

import (
	"math"
	"slices"

	"github.com/x4eval/x4eval/evaluate/gp"
)

const (
	maxKnots = 150
	levelSD  = 10 // of ln σ about the data's median: as good as free
)

// The hyperparameters, each as its distance from the priors' prediction in standard deviations.
const (
	hyperAmplitude = iota
	hyperRate
	hyperGap
	hyperLocal // and on: the rate at nodes along the axis, so that smoothness can vary with energy
)

// A curvePrior is the prior of the spline's coefficients: a Matérn process along
//
//	du = rate(E) · d ln(E − E0)
//
// about a mean that rises from E0 and through the Coulomb barrier.
type curvePrior struct {
	priors   *Priors
	reaction *traits
	channel  opening
	spline   gp.Spline // in ln(E/MeV)

	aboveFirstMeV     []float64 // E − the first energy, at each coefficient
	firstMeV          float64
	stepTraits        []traits  // of each step between coefficients
	stepLogRate       []float64 // as the priors predict it
	excitation, usual []float64 // the log excitation, and the usual curve there
	barrier, axis     []float64 // the fixed trends; axis is u at the predicted hyperparameters

	spread      []float64 // of each hyperparameter
	shape       gp.Shape
	rise, rate  []float64 // parts of the shape, which its derivatives need
	fromE0MeV   []float64
	gapMeV      float64
	derivatives []gp.Shape
}

func newCurvePrior(priors *Priors, problem Problem, reaction *traits, channel opening, energiesMeV []float64) *curvePrior {
	p := &curvePrior{priors: priors, reaction: reaction, channel: channel, firstMeV: energiesMeV[0]}
	p.spline = p.placeKnots(energiesMeV)
	size := p.spline.Size()
	hypers := hyperLocal + min(2+size/8, 14)
	store := make(gp.Arena, (12+2*hypers)*size+hypers)
	p.aboveFirstMeV, p.stepLogRate, p.barrier, p.axis = store.Vector(size), store.Vector(size), store.Vector(size), store.Vector(size)
	p.rise, p.rate, p.fromE0MeV = store.Vector(size), store.Vector(size), store.Vector(size)
	p.shape, p.spread = gp.Shape{U: store.Vector(size), Mean: store.Vector(size)}, store.Vector(hypers)
	for h := range hypers {
		p.derivatives = append(p.derivatives, gp.Shape{U: store.Vector(size), Mean: store.Vector(size)})
		p.spread[h] = math.Exp(p.predict(spreadLaw(h)))
	}
	p.stepTraits, p.excitation, p.usual = make([]traits, size), store.Vector(size), store.Vector(size)
	var slopes [segments]float64
	for k := range slopes {
		slopes[k] = p.predict(meanSlope + law(k))
	}
	for i := range size {
		energy := math.Exp(p.spline.Centre(i))
		p.aboveFirstMeV[i], p.barrier[i] = max(energy-p.firstMeV, 0), barrier(problem.Reaction, energy)
		p.excitation[i] = channel.logExcitation(energy)
		for k, slope := range slopes {
			p.usual[i] += slope * segment(k, p.excitation[i])
		}
		p.stepTraits[i] = *reaction
		p.stepTraits[i].describeEnergy(math.Exp((p.spline.Centre(i-1)+p.spline.Centre(i))/2), channel)
		p.stepTraits[i][near14MeV] = 0
		p.stepLogRate[i] = priors.predict(logRate, &p.stepTraits[i])
	}
	copy(p.axis, p.at(make([]float64, hypers)).U)
	for _, trend := range [][]float64{p.axis, p.barrier, p.usual} {
		centre(trend)
	}
	return p
}

func spreadLaw(hyper int) law {
	return [...]law{amplitudeSpread, rateSpread, gapSpread, localRateSpread}[min(hyper, hyperLocal)]
}

func (p *curvePrior) predict(l law) float64 { return p.priors.predict(l, p.reaction) }

// centre subtracts the middle value, which leaves the level to the free constant.
func centre(trend []float64) {
	middle := trend[len(trend)/2]
	for i := range trend {
		trend[i] -= middle
	}
}

// placeKnots spreads the knots half by the expected structure, so that gaps
// have some, and half by the density of the data, so that resonances do.
func (p *curvePrior) placeKnots(energiesMeV []float64) gp.Spline {
	const samples = 100
	first, last := math.Log(p.firstMeV), math.Log(energiesMeV[len(energiesMeV)-1])
	gap := p.firstMeV * min(math.Exp(p.predict(logGap)), 1)
	xs, lengths, ranks := make([]float64, 0, 2*samples), []float64{0}, []float64{0}
	for i := range samples {
		xs = append(xs, first+(last-first)*square(float64(i)/samples))
	}
	for _, energy := range thinned(energiesMeV, 3*samples) {
		xs = append(xs, math.Log(energy))
	}
	slices.Sort(xs)
	xs = slices.Compact(xs)
	t, below, previous := *p.reaction, 0, math.Log(gap)
	for _, x := range xs[1:] {
		energy := math.Exp(x)
		t.describeEnergy(energy, p.channel)
		t[near14MeV] = 0
		warped := math.Log(energy - p.firstMeV + gap)
		lengths, previous = append(lengths, lengths[len(lengths)-1]+math.Exp(p.priors.predict(logRate, &t))*(warped-previous)), warped
		for below < len(energiesMeV)-2 && energiesMeV[below+1] < energy {
			below++
		}
		ranks = append(ranks, float64(below)+clamp((energy-energiesMeV[below])/(energiesMeV[below+1]-energiesMeV[below]), 0, 1))
	}
	length, distinct := lengths[len(lengths)-1], float64(len(energiesMeV)-1)
	forLength, forData := 3+5*length, 2.5*math.Sqrt(distinct)
	count := int(clamp(forLength+forData, 6, maxKnots-2))
	place := func(i int) float64 {
		return (forLength*lengths[i]/length + forData*ranks[i]/distinct) / (forLength + forData) * float64(count-1)
	}
	knots, i := []float64{first}, 0
	for k := 1; k < count-1; k++ {
		for i < len(xs)-2 && place(i+1) < float64(k) {
			i++
		}
		x := xs[i] + (xs[i+1]-xs[i])*(float64(k)-place(i))/(place(i+1)-place(i))
		if closest := 1e-4 * (last - first); x > knots[len(knots)-1]+closest && x < last-closest {
			knots = append(knots, x)
		}
	}
	return gp.Spline{Knots: append(knots, last)}
}

// node gives the two local rates that a step lies between, and its share of the second.
func (p *curvePrior) node(step int) (hyper int, share float64) {
	nodes := len(p.spread) - hyperLocal
	at := (float64(step) - 0.5) / float64(len(p.rate)-1) * float64(nodes-1)
	return hyperLocal + int(at), at - math.Floor(at)
}

// at gives the shape at these hyperparameters. The next call overwrites it.
func (p *curvePrior) at(h []float64) gp.Shape {
	p.shape.LogAmplitude = p.predict(logAmplitude) + p.spread[hyperAmplitude]*h[hyperAmplitude]
	p.gapMeV = p.firstMeV * math.Exp(p.predict(logGap)+p.spread[hyperGap]*h[hyperGap])
	for i, above := range p.aboveFirstMeV {
		p.fromE0MeV[i] = above + p.gapMeV
		p.rise[i] = -math.Log1p(p.firstMeV / p.fromE0MeV[i])
		if i > 0 {
			node, share := p.node(i)
			local := p.spread[hyperLocal] * ((1-share)*h[node] + share*h[node+1])
			p.rate[i] = math.Exp(p.stepLogRate[i] + p.spread[hyperRate]*h[hyperRate] + local)
			p.shape.U[i] = p.shape.U[i-1] + p.rate[i]*math.Log(p.fromE0MeV[i]/p.fromE0MeV[i-1])
		}
	}
	rise, tunnel := p.predict(risePower), p.predict(barrierPower)
	for i := range p.shape.Mean {
		p.shape.Mean[i] = rise*p.rise[i] + tunnel*p.barrier[i] + p.usual[i]
	}
	return p.shape
}

// differentiate gives the derivative of the last shape by each hyperparameter.
func (p *curvePrior) differentiate() []gp.Shape {
	d, rise := p.derivatives, p.predict(risePower)
	d[hyperAmplitude].LogAmplitude = p.spread[hyperAmplitude]
	gap := p.spread[hyperGap] * p.gapMeV
	for i, fromE0 := range p.fromE0MeV {
		d[hyperGap].Mean[i] = rise * gap * (1/fromE0 - 1/(fromE0+p.firstMeV))
		if i == 0 {
			continue
		}
		for h := range d {
			d[h].U[i] = d[h].U[i-1]
		}
		step := p.shape.U[i] - p.shape.U[i-1]
		node, share := p.node(i)
		d[hyperRate].U[i] += p.spread[hyperRate] * step
		d[hyperGap].U[i] += p.rate[i] * gap * (1/fromE0 - 1/p.fromE0MeV[i-1])
		d[node].U[i] += p.spread[hyperLocal] * (1 - share) * step
		d[node+1].U[i] += p.spread[hyperLocal] * share * step
	}
	return d
}

// fix fills the covariance of the free level, slope and barrier, and of the offsets after them.
func (p *curvePrior) fix(fixed gp.Matrix, offsetSDs []float64) {
	slope, tunnel := math.Exp(2*p.predict(slopeSpread)), math.Exp(2*p.predict(barrierSpread))
	for i := range p.axis {
		row := fixed.Row(i)
		for j := range p.axis {
			row[j] = levelSD*levelSD + slope*p.axis[i]*p.axis[j] + tunnel*p.barrier[i]*p.barrier[j]
		}
	}
	for o, sd := range offsetSDs {
		fixed.Row(len(p.axis) + o)[len(p.axis)+o] = sd * sd
	}
}
