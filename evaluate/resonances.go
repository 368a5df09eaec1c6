package evaluate

import (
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
