// Package export holds a finished evaluation with its provenance, and writes
// it as tables and JSON. Its subpackages write ENDF-6, figures and HTML.
package export

import (
	"github.com/x4eval/x4eval/evaluate"
	"github.com/x4eval/x4eval/exfor/nuclear"
)

// A Result is one evaluation and all that an output may say about it. It holds
// no clock, path or EXFOR version, so equal data and settings give equal files.
type Result struct {
	Reaction nuclear.Reaction
	Yield    nuclear.Yield
	Curve    *evaluate.Evaluation

	Used    []Dataset // in the order of Curve.Datasets
	LeftOut []Dataset

	Comparisons []Comparison // others' curves, for figures and the report

	Pooling  []string // what was pooled and why, in plain sentences
	Settings []string // the flags and rules that differ from the defaults
	Invented bool     // some of the data are invented, which every output must say
	Version  string   // of the program
}

// A Dataset is a table of measurements, as a reader would cite it.
type Dataset struct {
	ID        string // "SUBENTRY" or "SUBENTRY.POINTER"; for a user's table, its name
	Entry     string
	Author    string // the first author
	Year      int
	Reference string
	DOI       string
	Date      int // of the subentry's last change, as yyyymmdd

	Points []evaluate.Point // as fitted: with Factor applied
	Factor float64          // the correction and the user's scale; 1 for none
	Flags  []string
	Reason string // why it was left out, or why the user changed it
}
