package nuclear

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// ErrImpossible marks a product that no single collision can make.
var ErrImpossible = errors.New("no single collision can make this product")

// thresholdMeV gives the beam energy from which a reaction with this Q is open:
//
//	T = ((m + M − Q)² − (m + M)²) / 2M
//
// It is infinite where Q is NaN or −∞, which stand for no route.
func (r Reaction) thresholdMeV(isotope Nuclide, qMeV float64) float64 {
	beam := r.Projectile.Nuclide()
	target := float64(isotope.A)*AtomicMassMeV + isotope.excessMeV()
	both := target + float64(beam.A)*AtomicMassMeV + beam.excessMeV()
	switch {
	case qMeV >= 0:
		return 0
	case qMeV < 0:
		return -qMeV * (2*both - qMeV) / (2 * target)
	}
	return math.Inf(1)
}

// A splitter gives the least mass excess of z protons and n neutrons, as it lets them leave.
type splitter func(z, n int) float64

// productionQ gives the Q of making the product from one isotope.
func (r Reaction) productionQ(isotope, product Nuclide, split splitter) float64 {
	compound := r.compound(isotope)
	z, a := compound.Z-product.Z, compound.A-product.A
	if a < 0 {
		return math.NaN()
	}
	if product.level() == nil {
		product = product.Whole() // an isomer that NUBASE lacks can't be lighter
	}
	return isotope.excessMeV() + r.Projectile.Nuclide().excessMeV() - product.excessMeV() - split(z, a-z)
}

// channelQ gives the Q of a named channel on one isotope.
func (r Reaction) channelQ(isotope Nuclide) float64 {
	ejectiles, listed := r.Ejectiles()
	residual, ok := Reaction{Target: isotope, Projectile: r.Projectile, Channel: r.Channel}.Residual()
	if !listed || !ok || r.HasProduct() && residual != r.Product.Whole() {
		return math.NaN()
	}
	q := isotope.excessMeV() + r.Projectile.Nuclide().excessMeV() - residual.excessMeV() - r.Product.ExcitationKeV()/1e3
	for _, e := range ejectiles {
		q -= e.excessMeV()
	}
	return q
}

// easiest gives the lowest threshold among the target's isotopes, and the largest Q.
func (r Reaction) easiest(q func(isotope Nuclide) float64) (thresholdMeV, qMeV float64) {
	thresholdMeV, qMeV = math.Inf(1), math.Inf(-1)
	for _, isotope := range r.Target.Isotopes() {
		if one := q(isotope.Nuclide); !math.IsNaN(one) {
			thresholdMeV, qMeV = min(thresholdMeV, r.thresholdMeV(isotope.Nuclide, one)), max(qMeV, one)
		}
	}
	return thresholdMeV, qMeV
}

func (r Reaction) opening(split splitter) (thresholdMeV, qMeV float64) {
	if _, named := r.Ejectiles(); named {
		return r.easiest(r.channelQ)
	}
	if !r.HasProduct() {
		return 0, 0
	}
	return r.easiest(func(isotope Nuclide) float64 { return r.productionQ(isotope, r.Product, split.withPions) })
}

// QMeV gives the energy that the reaction sets free, less an isomer's
// excitation: for production, and for a natural target, the largest of any
// route. It is zero for fission and the summed channels.
func (r Reaction) QMeV() (q float64, known bool) {
	_, q = r.opening(anySplit)
	return q, !math.IsInf(q, 0)
}

// ThresholdMeV gives the beam energy up to which the cross section must be
// zero: the lowest that any split of any target isotope allows, with heavy
// fragments, fission and, where charge demands them, pions.
func (r Reaction) ThresholdMeV() (float64, error) {
	threshold, _ := r.opening(anySplit)
	if !math.IsInf(threshold, 1) {
		return threshold, nil
	}
	if !r.Target.Known() {
		return 0, fmt.Errorf("NUBASE2020 has no mass for the target %s", r.Target)
	}
	if r.HasProduct() && !r.Product.Whole().Known() {
		return 0, fmt.Errorf("NUBASE2020 has no mass for %s", r.Product.Whole())
	}
	return 0, ErrImpossible
}

// LightThresholdMeV gives the threshold where nothing heavier than an α particle leaves beside the product.
func (r Reaction) LightThresholdMeV() (threshold float64, possible bool) {
	threshold, _ = r.opening(lightSplit)
	return threshold, !math.IsInf(threshold, 1)
}

// FeedingThresholdMeV gives the lowest threshold for making any parent of the
// product. It is infinite where none can be made without pions, and for a named channel.
func (r Reaction) FeedingThresholdMeV() float64 {
	lowest := math.Inf(1)
	isotopes := r.Target.Isotopes()
	if r.Channel != Production || len(isotopes) == 0 {
		return lowest
	}
	for _, parent := range r.Product.Parents(r.compound(isotopes[len(isotopes)-1].Nuclide).A) {
		threshold, _ := r.easiest(func(isotope Nuclide) float64 { return r.productionQ(isotope, parent, splitter(anySplit).withoutPions) })
		if lowest = min(lowest, threshold); lowest == 0 {
			break
		}
	}
	return lowest
}

// OnlyRouteUpToMeV gives the beam energy up to which a named channel is all of
// its product's production: infinite for (p,2n), the threshold of (n,n+p) for
// (n,d), and zero for (n,n+p), since (n,d) opens first. Pions are ignored.
func (r Reaction) OnlyRouteUpToMeV() float64 {
	ejectiles, ok := r.Ejectiles()
	own, _ := r.easiest(r.channelQ)
	// Where the product is also an ejectile, production counts each collision more than once.
	if !ok || !r.HasProduct() || math.IsInf(own, 1) || slices.Contains(ejectiles, r.Product.Whole()) {
		return 0
	}
	rival, _ := r.easiest(func(isotope Nuclide) float64 {
		var split splitter = anySplit
		if !math.IsNaN(r.channelQ(isotope)) {
			split = func(z, n int) float64 { return otherSplit(z, n, ejectiles) }
		}
		return r.productionQ(isotope, r.Product, split.withoutPions)
	})
	if rival <= own {
		return 0
	}
	return rival
}
