package nuclear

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

// A Channel is what leaves the collision, in lower case: "2n", "n+a", "g".
type Channel string

// The channels that are not a list of particles.
const (
	Production Channel = "x" // any route to the product
	Fission    Channel = "f"
	Total      Channel = "tot"
)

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

// A Yield says whether a production cross section counts what decays into the product.
type Yield string

// The kinds of yield. A channel without a product has none: the empty string.
const (
	Independent Yield = "independent" // made by the reaction itself
	Cumulative  Yield = "cumulative"  // that, and what its parents decay into
	AnyYield    Yield = "any"         // both kinds, pooled untested
)
