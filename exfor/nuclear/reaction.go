package nuclear

import (
	"cmp"
	"slices"
	"strings"
)

// A Projectile is the particle of the beam.
type Projectile string

// The projectiles that x4eval evaluates.
const (
	Gamma    Projectile = "g"
	Neutron  Projectile = "n"
	Proton   Projectile = "p"
	Deuteron Projectile = "d"
	Triton   Projectile = "t"
	Helion   Projectile = "h"
	Alpha    Projectile = "a"
)

// Projectiles lists them in the order in which outputs do.
var Projectiles = [...]Projectile{Neutron, Proton, Deuteron, Triton, Helion, Alpha, Gamma}

// ParseProjectile reads a projectile's letter or other usual name, in either case.
func ParseProjectile(text string) (Projectile, bool) {
	switch text = strings.ToLower(text); text {
	case "he3", "he-3", "3he":
		return Helion, true
	case "alpha", "α", "he4", "he-4", "4he":
		return Alpha, true
	case "gamma", "γ":
		return Gamma, true
	}
	return Projectile(text), slices.Contains(Projectiles[:], Projectile(text))
}

// Nuclide gives the projectile's charge and mass number; a photon has neither.
func (p Projectile) Nuclide() Nuclide {
	switch p {
	case Neutron:
		return Nuclide{Z: 0, A: 1}
	case Proton:
		return Nuclide{Z: 1, A: 1}
	case Deuteron:
		return Nuclide{Z: 1, A: 2}
	case Triton:
		return Nuclide{Z: 1, A: 3}
	case Helion:
		return Nuclide{Z: 2, A: 3}
	case Alpha:
		return Nuclide{Z: 2, A: 4}
	}
	return Nuclide{}
}

// A Reaction names a cross section. It is comparable, so it can key a map.
type Reaction struct {
	Target     Nuclide
	Projectile Projectile
	Channel    Channel
	Product    Nuclide // zero for a channel without a product, such as (n,tot)
}

// HasProduct reports whether the reaction counts one residual nuclide.
func (r Reaction) HasProduct() bool { return r.Product != Nuclide{} }

// String gives a name such as "Ni-nat(p,x)Be-7" or "U-238(n,f)".
func (r Reaction) String() string {
	name := r.Target.String() + "(" + string(r.Projectile) + "," + string(r.Channel) + ")"
	if r.HasProduct() {
		name += r.Product.String()
	}
	return name
}

// Compare orders reactions by projectile, target, channel and product.
func (r Reaction) Compare(other Reaction) int {
	return cmp.Or(
		slices.Index(Projectiles[:], r.Projectile)-slices.Index(Projectiles[:], other.Projectile),
		r.Target.Compare(other.Target), cmp.Compare(r.Channel, other.Channel), r.Product.Compare(other.Product))
}

// A Yield says whether a production cross section counts what decays into the product.
type Yield string

// The kinds of yield. A channel without a product has none: the empty string.
const (
	Independent Yield = "independent" // made by the reaction itself
	Cumulative  Yield = "cumulative"  // that, and what its parents decay into
	AnyYield    Yield = "any"         // both kinds, pooled untested
)
