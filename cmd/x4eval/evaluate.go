package main

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/x4eval/x4eval/evaluate"
	"github.com/x4eval/x4eval/export"
	"github.com/x4eval/x4eval/export/endf"
	"github.com/x4eval/x4eval/pipeline"
	"github.com/x4eval/x4eval/pipeline/curate"
)

func evaluateCommand() *cli.Command {
	flags := append(modelFlags(), atFlag(), compareFlag(), formatFlag(),
		&cli.StringFlag{Name: "out", Usage: "write tapes, tables, covariances, figures and a report to `DIR`"}, tapesFlag())
	flags = append(flags, reportFlags()...)
	return &cli.Command{
		Name:      "evaluate",
		Usage:     "fit curves with covariances, and print them or write a library",
		ArgsUsage: "PATTERN...",
		Description: examples(
			"x4eval evaluate 'natNi(p,X)7Be'",
			"x4eval evaluate '100Mo(p,2n)99mTc' --at 12,15,18 --format csv",
			"x4eval evaluate 'natNi(p,X)*' --out nickel",
		),
		Flags:  append(append(flags, selectionFlags()...), dbFlag()),
		Action: runEvaluate,
	}
}

// modelFlags are those of every command that fits.
func modelFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "model", Value: string(evaluate.Robust), Usage: "fit with `MODEL`: robust, or paper for Iwamoto 2020"},
		&cli.StringFlag{Name: "theta", Usage: "fix the paper model's hyperparameters at `A,B`"},
		&cli.IntFlag{Name: "steps", Usage: "take `N` of the paper's gradient steps instead of optimising", DefaultText: "optimise"},
	}
}

func modelOptions(c *cli.Context) (evaluate.Options, error) {
	options := evaluate.Options{Model: evaluate.Model(strings.ToLower(c.String("model"))), Steps: c.Int("steps")}
	if c.IsSet("theta") {
		for text := range strings.SplitSeq(c.String("theta"), ",") {
			theta, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
			if err != nil {
				return options, usagef("--theta takes two numbers, such as 1.56,2.31, not %q", c.String("theta"))
			}
			options.Theta = append(options.Theta, theta)
		}
	}
	if err := options.Check(); err != nil {
		return options, usagef("%w", err)
	}
	return options, nil
}

func atFlag() cli.Flag {
	return &cli.StringFlag{Name: "at", Usage: "give the curve at these `ENERGIES`, in MeV or with a unit: 400,1.3GeV"}
}

// energyList gives a flag's energies in the user's order; nil if it is not given.
func energyList(c *cli.Context, name string) ([]float64, error) {
	const most = 5000 // their covariance takes 200 MB
	if !c.IsSet(name) {
		return nil, nil
	}
	var energiesMeV []float64
	for text := range strings.SplitSeq(c.String(name), ",") {
		energy, err := curate.ParseEnergy(text)
		if err != nil {
			return nil, usagef("--%s: %w; separate energies by commas", name, err)
		}
		energiesMeV = append(energiesMeV, energy)
	}
	if len(energiesMeV) > most {
		return nil, usagef("--%s takes up to %d energies, not %d", name, most, len(energiesMeV))
	}
	return energiesMeV, nil
}

func tapesFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "tapes", Value: "material",
		Usage: "write one ENDF tape to each `UNIT`: material (target and projectile), or state for NJOY's ERRORR",
	}
}

func tapeLayout(c *cli.Context) (endf.Layout, error) {
	switch strings.ToLower(c.String("tapes")) {
	case "material":
		return endf.ByMaterial, nil
	case "state":
		return endf.ByState, nil
	}
	return 0, usagef("--tapes is material or state, not %q", c.String("tapes"))
}

// A fitted is one reaction on its way from the workers to the terminal.
type fitted struct {
	pipeline.Outcome
	printed []byte
	item    *pipeline.Item // with --out
}

// A batch is one material's reactions, and with --out its files.
type batch struct {
	reactions []fitted
	shelf     pipeline.Shelf
}

func runEvaluate(c *cli.Context) error {
	options, optionsErr := modelOptions(c)
	atMeV, atErr := energyList(c, "at")
	tapes, tapesErr := tapeLayout(c)
	out, outErr := newOutput(c)
	query, queryErr := patternQuery(c)
	if err := cmp.Or(optionsErr, atErr, tapesErr, outErr, queryErr); err != nil {
		return err
	}
	references, err := readReferences(c, query)
	if err != nil {
		return err
	}
	snapshot, done, err := openSnapshot(c)
	if err != nil {
		return err
	}
	defer done()

	layout := pipeline.Layout{Tapes: tapes, Covariances: true, AtMeV: atMeV}
	printer := &printer{w: c.App.Writer, format: format(c), header: export.Header}
	printer.brief = out != nil && atMeV == nil && format(c) == formatTable
	batches := pipeline.Stream(c.Context, pipeline.Materials(c.Context, snapshot, query),
		func(selection *curate.Selection) fitted {
			f := fitted{Outcome: pipeline.Fit(c.Context, selection, options)}
			f.Try(func(result *export.Result) (err error) {
				references.AddTo(result)
				f.printed, err = printer.renderCurve(result, atMeV)
				return err
			})
			if out != nil {
				f.item = layout.Prepare(f.Outcome)
			}
			return f
		},
		func(_ pipeline.Material, reactions []fitted) batch {
			if out == nil {
				return batch{reactions: reactions}
			}
			items := make([]*pipeline.Item, len(reactions))
			for i, f := range reactions {
				items[i] = f.item
			}
			shelf := layout.Shelve(items)
			for i := range reactions {
				reactions[i].Outcome = shelf.Outcomes[i]
			}
			return batch{reactions, shelf}
		})

	tally := newTally(c)
	defer tally.progress.clear()
	for b, err := range batches {
		if err == nil && out != nil {
			err = out.add(b.shelf)
		}
		if err != nil {
			return err
		}
		for _, f := range b.reactions {
			if tally.add(f.Outcome) {
				if err := printer.print(f.printed); err != nil {
					return err
				}
			}
		}
	}
	if out != nil && tally.any() {
		err = out.finish()
	}
	return cmp.Or(err, printer.finish(), tally.verdict(), references.Unused())
}

// patternQuery reads the arguments and the selection flags of a command that needs a pattern.
func patternQuery(c *cli.Context) (pipeline.Query, error) {
	if c.NArg() == 0 {
		return pipeline.Query{}, usagef("name a reaction or pattern, such as 'natNi(p,X)7Be'")
	}
	return selectionQuery(c, c.Args().Slice())
}
