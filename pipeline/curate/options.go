package curate

import "github.com/x4eval/x4eval/exfor/nuclear"

// A Kind is a class of datasets that is left out unless the user includes it.
type Kind string

// The kinds that --include takes.
const (
	Derived     Kind = "derived"
	Duplicates  Kind = "duplicates"
	Superseded  Kind = "superseded"
	Partial     Kind = "partial"
	IsomerFed   Kind = "isomer-fed"
	Approximate Kind = "approximate"
)

// Options are the user's judgement, from the flags or from one rule of
// x4eval.toml. The zero value gives the defaults. An ID names an entry, a
// subentry, SUBENTRY.POINTER or a user's table.
type Options struct {
	Entries        []string // keep only these IDs
	Exclude        []string // leave out these IDs
	MinMeV, MaxMeV float64  // zero for no limit
	Since, Until   int      // years of publication, inclusive; zero for no limit
	Author         string   // part of any author's name
	Yield          nuclear.Yield
	Include        []Kind
	SetUnc         map[string]Uncertainty // by ID
	Scale          map[string]float64     // by ID
	NoCorrections  bool
	Data           []string // files with the user's own measurements
	Reason         string   // reaches the outputs
}

// An Uncertainty replaces a dataset's own. Both parts are fractions of the value.
type Uncertainty struct{ Total, Correlated float64 }

// A Rule applies options to the reactions that a pattern matches.
type Rule struct {
	Pattern nuclear.Pattern
	Options
	Place string // "x4eval.toml:12", for messages only
}
