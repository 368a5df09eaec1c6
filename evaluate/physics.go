package evaluate

import (
	"math"
	"slices"

	"github.com/x4eval/x4eval/exfor/nuclear"
)

// resonanceEndMeV gives the energy below which a neutron meets single, narrow
// resonances, which no smooth curve describes. It is zero for other projectiles.
//
// The spacing of the levels decides it. That shrinks as the nucleus grows, and
// is wider at closed shells. The lightest nuclei have only a few broad
// resonances, which the curve can follow.
func resonanceEndMeV(r nuclear.Reaction) float64 {
	a := massNumber(r.Target)
	neutrons := int(a+0.5) - r.Target.Z
	closed := r.Target.Z == 50 || slices.Contains([]int{50, 82}, neutrons)
	switch {
	case r.Projectile != nuclear.Neutron || a < 10.5:
		return 0
	case a < 65 || r.Target.Z == 82 || r.Target.Z == 83:
		return 1
	case a < 100 && closed:
		return 0.5
	case a < 100 || closed:
		return 0.1
	}
	return 0.01
}

// barrierMeV gives the height of the Coulomb barrier between a nucleus and a light particle.
func barrierMeV(z, a float64, particle nuclear.Nuclide) float64 {
	const (
		coulombMeVFm = 1.44 // e²/4πε₀
		radiusFm     = 1.2  // times the sum of the cube roots of the mass numbers
	)
	return coulombMeVFm * z * float64(particle.Z) / (radiusFm * (math.Cbrt(a) + math.Cbrt(float64(particle.A))))
}

// barrier gives ln of the chance to tunnel through the target's Coulomb barrier
// B, in the WKB approximation, with η the Sommerfeld parameter and x = E/B:
//
//	ln T = −4η (arccos √x − √(x(1 − x)))
func barrier(r nuclear.Reaction, energyMeV float64) float64 {
	const sommerfeld = 0.1575 // η = this · Z₁Z₂ √(m/E), with the projectile's m in u and E in MeV
	projectile, target := r.Projectile.Nuclide(), massNumber(r.Target)
	mass, height := float64(projectile.A), barrierMeV(float64(r.Target.Z), target, projectile)
	centreMeV := energyMeV * target / (target + mass)
	if centreMeV >= height {
		return 0
	}
	x, eta := centreMeV/height, sommerfeld*float64(projectile.Z*r.Target.Z)*math.Sqrt(mass/energyMeV)
	return max(-4*eta*(math.Acos(math.Sqrt(x))-math.Sqrt(x*(1-x))), -40)
}

// smallestMeasurableMb is an attobarn. The rarest superheavy nuclei are made with some ten thousand times that.
const smallestMeasurableMb = 1e-15

// largestPossible gives the bound, in mb, that unitarity sets on a cross section:
// π(R + ƛ)² for a reaction, and four times that with elastic scattering. It is
// doubled, since nuclei have no sharp edge, and takes only the root of the chance
// to tunnel, so that no sound measurement comes near it. Light particles, of
// which a collision makes many, and photons have no useful bound.
func largestPossible(r nuclear.Reaction) func(energyMeV float64) float64 {
	const (
		waveFm  = 4.57 // ƛ = ħ/√(2mE) at 1 u and 1 MeV
		mbPerFm = 10   // in a square fm
	)
	mass, target := float64(r.Projectile.Nuclide().A), massNumber(r.Target)
	radiusFm, factor, tunnelling := 1.4*(math.Cbrt(target)+math.Cbrt(mass)), 2.0, 0.5
	switch {
	case mass == 0 || r.HasProduct() && r.Product.A <= 4:
		return func(float64) float64 { return math.Inf(1) }
	case slices.Contains([]nuclear.Channel{nuclear.Total, nuclear.Elastic, nuclear.Scattering}, r.Channel):
		factor, tunnelling = 4*factor, 0
	}
	return func(energyMeV float64) float64 {
		area := math.Pi * square(radiusFm+waveFm*(1+mass/target)/math.Sqrt(mass*energyMeV))
		return factor * mbPerFm * area * math.Exp(tunnelling*barrier(r, energyMeV))
	}
}

// averageShare gives the part of that bound which an average over resonances can
// reach. From calcium on they are so many that any dataset spans several. At most
// the nucleus is then a black disc, which has half the bound, and its surface reflects all but
// T = 4kK/(k + K)² of slow neutrons. Again only the root of T is taken.
func averageShare(r nuclear.Reaction, energyMeV float64) float64 {
	const wellMeV = 40
	if r.Projectile != nuclear.Neutron || massNumber(r.Target) < 40 {
		return 1
	}
	ratio := math.Sqrt(energyMeV / (energyMeV + wellMeV)) // k/K
	return math.Sqrt(ratio) / (1 + ratio)
}
