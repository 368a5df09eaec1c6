package pipeline

import (
	"github.com/x4eval/x4eval/exfor/nuclear"
	"github.com/x4eval/x4eval/pipeline/curate"
)

// A Query says which data are wanted.
type Query struct {
	Patterns []nuclear.Pattern
	Options  curate.Options // from the flags; they win over the rules
	Rules    []curate.Rule  // from x4eval.toml

	// Only limits the query to some materials. Nil takes all that match.
	Only func(target nuclear.Nuclide, projectile nuclear.Projectile) bool
	// Warn is told of rules and IDs that matched nothing. It may be nil.
	Warn func(message string)
}

// A Material is the selections of one target and projectile, sorted by
// channel, product and yield.
type Material struct {
	Target     nuclear.Nuclide
	Projectile nuclear.Projectile
	Selections []*curate.Selection
}
