package evaluate

import (
	"math"

	"github.com/x4eval/x4eval/exfor/nuclear"
)

// An opening is where a reaction really sets in, and on what scale of energy it
// unfolds. Measured from there, excitation functions look much alike.
type opening struct{ atMeV, scale float64 }

// segmentEdges divide the excitation, in MeV, for the usual curve, which is straight in each segment on log-log axes.
var segmentEdges = [...]float64{1, 2.5, 5, 9, 15, 25, 50, 150, 600}

const segments = len(segmentEdges) + 1

// ejected gives the nucleons that leave beside the product. For a natural
// element they are those of its mean isotope, or the fewest that any needs.
func ejected(r nuclear.Reaction) (protons, neutrons float64) {
	in := r.Projectile.Nuclide()
	protons = float64(r.Target.Z + in.Z - r.Product.Z)
	neutrons = math.Round(massNumber(r.Target)) + float64(in.A-r.Product.A) - protons
	if r.Target.A == 0 {
		neutrons = max(neutrons, indicator(protons == 0))
	}
	return max(protons, 0), max(neutrons, 0)
}

func isFragmentOf(r nuclear.Reaction) bool {
	target, product := massNumber(r.Target), float64(r.Product.A)
	return r.HasProduct() && (target > 180 && product < 0.72*target || target > 25 && product < 0.4*target)
}

func newOpening(problem Problem) opening {
	const tunnelled = 0.55 // the share of a barrier's height at which particles get through
	r := problem.Reaction
	entrance := tunnelled * barrierMeV(float64(r.Target.Z), massNumber(r.Target), r.Projectile.Nuclide())
	if !r.HasProduct() || isFragmentOf(r) {
		return opening{max(entrance, problem.ThresholdMeV), 1}
	}
	protons, neutrons := ejected(r)
	exit := tunnelled * protons * barrierMeV(float64(r.Product.Z), float64(r.Product.A), nuclear.Proton.Nuclide())
	threshold := max(problem.ThresholdMeV, problem.LightThresholdMeV)
	if q, known := r.QMeV(); known && threshold == 0 {
		threshold = -max(q, 0)
	}
	// Each further nucleon that leaves spreads the peak.
	return opening{max(entrance, threshold+exit), 1 + max(protons+neutrons-1, 0)/6}
}

// logExcitation gives ln of the scaled energy above the opening, in MeV. Below the opening it goes on as a straight line.
func (o opening) logExcitation(energyMeV float64) float64 {
	if o.atMeV == 0 {
		return math.Log(energyMeV / o.scale)
	}
	soft := min(1, o.atMeV/4)
	above := (energyMeV - o.atMeV) / o.scale / soft
	if above < 30 {
		above = math.Log1p(math.Exp(max(above, -6)))
	}
	return math.Log(above * soft)
}

// segment gives the part of a log excitation that lies in one segment.
func segment(k int, logExcitation float64) float64 {
	if k > 0 {
		logExcitation = max(logExcitation, logEdges[k-1])
	}
	if k < len(logEdges) {
		return min(logExcitation, logEdges[k])
	}
	return min(logExcitation, math.Log(5000))
}

var logEdges = func() (logs [len(segmentEdges)]float64) {
	for k, edge := range segmentEdges {
		logs[k] = math.Log(edge)
	}
	return logs
}()
