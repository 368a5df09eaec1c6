package nuclear

// A Pattern is a reaction in which any part may be left open.
type Pattern struct {
	Reaction                                         // an open part is zero
	AnyTarget, AnyProjectile, AnyChannel, AnyProduct bool
}
