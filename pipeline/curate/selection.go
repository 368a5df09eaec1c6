package curate

import (
	"github.com/x4eval/x4eval/evaluate"
	"github.com/x4eval/x4eval/exfor/nuclear"
)

// A Selection is the data of one quantity, ready to fit. It holds no clock or
// path, so equal data and options give equal selections.
type Selection struct {
	Reaction nuclear.Reaction
	Yield    nuclear.Yield
	Named    bool  // it was asked for in full, not found by a pattern
	Refused  error // why it must not be fitted; wraps [evaluate.ErrRefused]

	Problem evaluate.Problem // with every factor applied
	Used    []Dataset        // in the order of Problem.Datasets
	LeftOut []Dataset

	Pooling  []string // what was pooled and why, in plain sentences
	Settings []string // the options that differ from the defaults
	Invented bool     // some of the data used are invented
}

// A Dataset is a measurement as one selection treats it. Its points are those
// inside the energy limits, with any uncertainty that the user set, and
// without Factor. Its flags include those that the selection added.
type Dataset struct {
	Measurement
	Factor float64 // the correction and the user's scale; 1 for none
	Reason string  // why it was left out, or why it was changed
}
