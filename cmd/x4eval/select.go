package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/x4eval/x4eval/export"
	"github.com/x4eval/x4eval/pipeline"
	"github.com/x4eval/x4eval/pipeline/curate"
)

func selectCommand() *cli.Command {
	return &cli.Command{
		Name:      "select",
		Usage:     "print the measurements of a reaction, in MeV and mb",
		ArgsUsage: "REACTION...",
		Description: "Values are as compiled; a fit multiplies them by the factor beside them.\n\n" + examples(
			"x4eval select 'natNi(p,X)7Be'",
			"x4eval select '100Mo(p,2n)99mTc' --all --since 2000",
			"x4eval select '27Al(n,a)' --format csv > points.csv",
		),
		Flags: append([]cli.Flag{
			dbFlag(), formatFlag(),
			&cli.BoolFlag{Name: "all", Usage: "add the datasets left out, each with its reason", DisableDefaultText: true},
		}, selectionFlags()...),
		Action: runSelect,
	}
}

func runSelect(c *cli.Context) error {
	if c.NArg() == 0 {
		return usagef("name a reaction, such as 'natNi(p,X)7Be'")
	}
	q, err := selectionQuery(c, c.Args().Slice())
	if err != nil {
		return err
	}
	q.KeepEmpty = c.Bool("all")
	snap, done, err := openSnapshot(c)
	if err != nil {
		return err
	}
	defer done()
	selections, err := pipeline.Select(c.Context, snap, q)
	if err != nil {
		return err
	}

	var missing []error
	for _, s := range selections {
		if s.Named && len(s.Used) == 0 {
			missing = append(missing, fmt.Errorf("%s: %w", s.Reaction, s.Refused))
		} else if s.Named && s.Refused != nil {
			warnf(c, "these data can't be evaluated: %v", s.Refused)
		}
	}
	selections = slices.DeleteFunc(selections, func(s *curate.Selection) bool {
		return len(s.Used) == 0 && (!q.KeepEmpty || len(s.LeftOut) == 0)
	})
	switch {
	case len(selections) == 0 && missing == nil:
		return noMatchf("no data match %s", strings.Join(c.Args().Slice(), " "))
	case len(selections) == 0:
		return errors.Join(missing...)
	case format(c) == formatTable:
		err = printSelections(c.App.Writer, selections, q.KeepEmpty)
	default:
		err = pointSheet(selections, q.KeepEmpty).print(c)
	}
	if q.KeepEmpty && len(selections) == c.NArg() {
		return err // the reasons were asked for, and are the answer
	}
	return cmp.Or(err, errors.Join(missing...))
}

// pointSheet has a row for each point, and with all, at least one for each dataset left out.
func pointSheet(selections []*curate.Selection, all bool) *sheet {
	points := newSheet("subentry", "pointer", "author", "year", "energy_mev", "energy_unc_mev", "sigma_mb", "unc_mb", "unc_corr_mb",
		"yield", "flags", "factor", "reaction", "selection", "status", "reason", "critique")
	for _, s := range selections {
		title := s.Reaction.String()
		add := func(d *curate.Dataset, status string) {
			var branch any
			if s.Reaction.HasProduct() {
				branch = string(d.Branch)
			}
			before := []any{d.Subentry, d.Pointer, firstAuthor(d), given(d.Year)}
			after := []any{d.Factor, title, string(s.Yield), status, d.Reason, d.Critique}
			if len(d.Points) == 0 {
				points.add(slices.Concat(before, []any{nil, nil, nil, nil, nil, branch, d.Flags}, after)...)
			}
			for _, p := range d.Points {
				points.add(slices.Concat(before, []any{
					p.EnergyMeV, given(p.EnergyUncMeV), p.SigmaMb, given(p.UncMb), given(p.UncCorrMb),
					branch, d.PointFlags(p, s.Problem.ThresholdMeV),
				}, after)...)
			}
		}
		for i := range s.Used {
			add(&s.Used[i], "used")
		}
		for i := 0; all && i < len(s.LeftOut); i++ {
			add(&s.LeftOut[i], "left-out")
		}
	}
	return points
}

// given makes an empty cell of the zero that stands for "not given".
func given[T int | float64](value T) any {
	if value == 0 {
		return nil
	}
	return value
}

func firstAuthor(d *curate.Dataset) string {
	if len(d.Authors) == 0 {
		return ""
	}
	return d.Authors[0]
}

func selectionTitle(s *curate.Selection) string { return export.Title(s.Reaction, s.Yield) }
