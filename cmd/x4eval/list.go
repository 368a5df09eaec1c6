package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/x4eval/x4eval/exfor/nuclear"
	"github.com/x4eval/x4eval/pipeline"
)

func listCommand() *cli.Command {
	return &cli.Command{
		Name:      "list",
		Usage:     "list reactions with their experiments, points and energy range",
		ArgsUsage: "[PATTERN|NUCLIDE...]",
		Description: "The counts are those of the data that select gives.\n\n" + examples(
			"x4eval list 'natNi(p,X)*'",
			"x4eval list '*(p,x)Be-7' --sort experiments",
			"x4eval list 99mTc",
			"x4eval list --entry E2731",
		),
		Flags: append([]cli.Flag{
			dbFlag(), formatFlag(),
			&cli.StringFlag{Name: "sort", Value: "reaction", Usage: "order by `KEY`: reaction or product, or from the top by experiments, points, energy or year"},
		}, selectionFlags()...),
		Action: runList,
	}
}

func listOrder(key string) func(a, b pipeline.Extent) int {
	return map[string]func(a, b pipeline.Extent) int{
		"reaction":    func(a, b pipeline.Extent) int { return a.Reaction.Compare(b.Reaction) },
		"product":     func(a, b pipeline.Extent) int { return a.Reaction.Product.Compare(b.Reaction.Product) },
		"experiments": func(a, b pipeline.Extent) int { return b.Experiments - a.Experiments },
		"points":      func(a, b pipeline.Extent) int { return b.Points - a.Points },
		"energy":      func(a, b pipeline.Extent) int { return cmp.Compare(b.MaxMeV, a.MaxMeV) },
		"year":        func(a, b pipeline.Extent) int { return b.Latest - a.Latest },
	}[strings.ToLower(key)]
}

// widenNuclides reads a bare nuclide as a product and as a target, and an element as the target.
func widenNuclides(args []string) (patterns []string) {
	for _, arg := range args {
		switch n, err := nuclear.ParseNuclide(arg); {
		case err != nil:
			patterns = append(patterns, arg)
		case n.A == 0:
			patterns = append(patterns, n.Symbol()+"-*(*,*)")
		case n.State == nuclear.AllStates:
			patterns = append(patterns, n.String()+"(*,*)", "*(*,*)"+n.String()+"*")
		default:
			patterns = append(patterns, "*(*,*)"+n.String())
		}
	}
	return patterns
}

func runList(c *cli.Context) error {
	order := listOrder(c.String("sort"))
	if order == nil {
		return usagef("--sort is reaction, product, experiments, points, energy or year, not %q", c.String("sort"))
	}
	patterns := c.Args().Slice()
	if len(patterns) == 0 {
		patterns = []string{"*"}
	}
	q, err := selectionQuery(c, widenNuclides(patterns))
	if err != nil {
		return err
	}
	snap, done, err := openSnapshot(c)
	if err != nil {
		return err
	}
	defer done()
	extents, empty, err := pipeline.List(c.Context, snap, q)
	if err != nil {
		return err
	}

	var missing []error
	for _, s := range empty {
		missing = append(missing, fmt.Errorf("%s: %w", s.Reaction, s.Refused))
	}
	if len(extents) == 0 {
		return cmp.Or(errors.Join(missing...), noMatchf("no data match %s", strings.Join(patterns, " ")))
	}
	slices.SortStableFunc(extents, order)
	list := newSheet("reaction", "yield", "experiments", "points", "min_mev", "max_mev", "latest")
	for _, e := range extents {
		list.add(e.Reaction.String(), string(e.Yield), e.Experiments, e.Points, e.MinMeV, e.MaxMeV, given(e.Latest))
	}
	return cmp.Or(list.print(c), errors.Join(missing...))
}
