package pipeline

import (
	"cmp"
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
	if len(s.Used) > 0 || slices.ContainsFunc(s.LeftOut, func(d curate.Dataset) bool { return d.Excluded == "" && len(d.Needs) == 0 && d.Feeding == "" }) {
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

// Nearest lists a few other reactions on the same element that have data, nearest first.
func Nearest(snap *store.Snapshot, want nuclear.Reaction) ([]nuclear.Reaction, error) {
	materials, err := snap.Materials()
	if err != nil {
		return nil, err
	}
	points := map[nuclear.Reaction]int{}
	for _, m := range materials {
		if m.Target.Z != want.Target.Z {
			continue
		}
		filter, product := store.Filter{Target: &m.Target, Projectile: m.Projectile}, want.Product.Whole()
		if m.Target != want.Target || m.Projectile != want.Projectile {
			filter.Product = &product
		}
		summaries, err := snap.Summaries(filter)
		if err != nil {
			return nil, err
		}
		for _, s := range summaries {
			r := s.Reaction
			if r.HasProduct() {
				r.Channel = nuclear.Production
			}
			if s.Count > 0 && len(s.Needs) == 0 && s.Feeding == "" && r != want {
				points[r] += s.Count
			}
		}
	}
	near := slices.SortedFunc(maps.Keys(points), func(a, b nuclear.Reaction) int {
		return cmp.Or(distance(want, a)-distance(want, b), points[b]-points[a], a.Compare(b))
	})
	return near[:min(len(near), mostSuggestions)], nil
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
