package pipeline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/x4eval/x4eval/exfor/nuclear"
	"github.com/x4eval/x4eval/pipeline/curate"
	"github.com/x4eval/x4eval/pipeline/store"
)

const mostSuggestions = 4

// suggest adds the nearest reactions that have data to the refusal of one
// that has none, unless the options are to blame.
func suggest(snap *store.Snapshot, s *curate.Selection) error {
	if len(s.Used) > 0 || len(s.Settings) > 0 && len(s.LeftOut) > 0 {
		return nil
	}
	near, err := Nearest(snap, s.Reaction)
	if len(near) > 0 {
		var names []string
		for _, r := range near {
			names = append(names, r.String())
		}
		s.Refuse(s.Refused.Error() + "; the nearest with data: " + strings.Join(names, ", "))
	}
	return err
}

// groundStateHint points to the ground state where it has more data than the sum
// over states. "Sc-44" and "Re-186" are often typed with only that state in mind.
func groundStateHint(s *curate.Selection, measurements []curate.Measurement) string {
	ground := s.Reaction
	ground.Product.State = nuclear.Ground
	if s.Reaction.Product.State != nuclear.AllStates || ground.Product.Isomers() == 0 || len(s.Used) == 0 {
		return ""
	}
	experiments := map[string]bool{}
	for i := range measurements {
		m := &measurements[i]
		if m.Excluded == "" && m.Needs == nil && m.Feeding == "" && len(m.Reactions(nuclear.Exactly(ground))) > 0 {
			experiments[m.Entry] = true
		}
	}
	if len(experiments) <= ExtentOf(s).Experiments {
		return ""
	}
	return fmt.Sprintf("%s is the sum of all its states; more experiments give the ground state alone, %s", s.Reaction.Product, ground)
}

// Nearest lists a few other reactions on the same element that have data, nearest first.
func Nearest(snap *store.Snapshot, want nuclear.Reaction) ([]nuclear.Reaction, error) {
	materials, err := snap.Materials()
	if err != nil {
		return nil, err
	}
	var filters []store.Filter
	product := want.Product.Whole()
	for _, m := range materials {
		if m.Target.Z == want.Target.Z {
			filters = append(filters, store.Filter{Target: &m.Target, Projectile: m.Projectile, Product: &product})
		}
	}
	// Of the same beam and target, which can have thousands of products, the neighbours usually suffice.
	for dz := -1; dz <= 1 && want.HasProduct(); dz++ {
		for da := -2; da <= 2; da++ {
			if dz != 0 || da != 0 {
				neighbour := nuclear.Nuclide{Z: product.Z + dz, A: product.A + da}
				filters = append(filters, store.Filter{Target: &want.Target, Projectile: want.Projectile, Product: &neighbour})
			}
		}
	}
	points, err := usablePoints(snap, want, filters...)
	if err == nil && len(points) == 0 {
		points, err = usablePoints(snap, want, store.Filter{Target: &want.Target, Projectile: want.Projectile})
	}
	near := slices.SortedFunc(maps.Keys(points), func(a, b nuclear.Reaction) int {
		return cmp.Or(distance(want, a)-distance(want, b), points[b]-points[a], a.Compare(b))
	})
	return near[:min(len(near), mostSuggestions)], err
}

// usablePoints counts the points that need no option, for each reaction but one.
func usablePoints(snap *store.Snapshot, but nuclear.Reaction, filters ...store.Filter) (map[nuclear.Reaction]int, error) {
	points := map[nuclear.Reaction]int{}
	for _, filter := range filters {
		summaries, err := snap.Summaries(filter)
		if err != nil {
			return nil, err
		}
		for _, s := range summaries {
			r := s.Reaction
			if r.HasProduct() {
				r.Channel = nuclear.Production
			}
			if s.Count > 0 && len(s.Needs) == 0 && s.Feeding == "" && r != but {
				points[r] += s.Count
			}
		}
	}
	return points, nil
}

// distance ranks another state and the natural target first, then other
// isotopes, neighbouring products and other projectiles.
func distance(want, r nuclear.Reaction) (steps int) {
	abs := func(n int) int { return max(n, -n) }
	for _, difference := range [...]struct {
		differs bool
		steps   int
	}{
		{r.Product.State != want.Product.State, 1},
		{r.Target != want.Target, 2},
		{r.Target != want.Target && r.Target.A != 0, 1},
		{r.Product.Whole() != want.Product.Whole(), 3 + 2*abs(r.Product.Z-want.Product.Z) + abs(r.Product.A-want.Product.A)},
		{r.Projectile != want.Projectile, 6},
		{!r.HasProduct() && r.Channel != want.Channel, 4},
	} {
		if difference.differs {
			steps += difference.steps
		}
	}
	return steps
}
