package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/x4eval/x4eval/evaluate"
	"github.com/x4eval/x4eval/export"
	"github.com/x4eval/x4eval/export/report"
	"github.com/x4eval/x4eval/pipeline"
	"github.com/x4eval/x4eval/pipeline/curate"
)

func planCommand() *cli.Command {
	return &cli.Command{
		Name:      "plan",
		Usage:     "choose the energies at which new points would cut the uncertainty most",
		ArgsUsage: "PATTERN...",
		Description: examples(
			"x4eval plan 'natNi(p,X)7Be' --points 4 --range 100,3GeV --unc 5%/3%",
			"x4eval plan 'natNi(p,X)*' --beams 400,800,1300,2200,3000 --points 3 --together",
		),
		Flags: analysisFlags(
			&cli.IntFlag{Name: "points", Value: 5, Usage: "plan `N` points, each at its own energy"},
			&cli.StringFlag{Name: "range", Usage: "choose energies from `LOW,HIGH` (default: the valid range)"},
			&cli.StringFlag{Name: "beams", Usage: "choose among the energies `E1,E2,...`"},
			&cli.StringFlag{Name: "unc", Value: "5%/3%", Usage: "expect each point to have the uncertainty `TOTAL/CORRELATED`"},
			&cli.StringFlag{Name: "goal", Usage: "cut the uncertainty from `LOW,HIGH` (default: the valid range and the energies on offer)"},
			&cli.BoolFlag{Name: "together", Usage: "choose one set of energies for all of a target's products", DisableDefaultText: true},
		),
		Action: runPlan,
	}
}

func planDesign(c *cli.Context) (d evaluate.Design, err error) {
	if c.IsSet("range") && c.IsSet("beams") {
		return d, usagef("give --range or --beams, not both")
	}
	unc, err := curate.ParseUncertainty(c.String("unc"))
	if err != nil {
		return d, usagef("--unc: %w", err)
	}
	d = evaluate.Design{Points: c.Int("points"), Unc: unc.Total, UncCorr: unc.Correlated}
	var beamsErr, rangeErr, goalErr error
	d.BeamsMeV, beamsErr = energyList(c, "beams")
	d.MinMeV, d.MaxMeV, rangeErr = energyRange(c, "range")
	d.GoalMinMeV, d.GoalMaxMeV, goalErr = energyRange(c, "goal")
	if err := cmp.Or(beamsErr, rangeErr, goalErr); err != nil {
		return d, err
	}
	if !c.IsSet("points") && len(d.BeamsMeV) > 0 {
		d.Points = min(d.Points, len(d.BeamsMeV))
	}
	if err := d.Check(); err != nil {
		return d, usagef("%w", err)
	}
	return d, nil
}

// A planned curve is one reaction's part in a plan.
type planned struct {
	title       string
	grade       evaluate.Grade
	energiesMeV []float64
	sigmasMb    []float64
	evaluate.Forecast
}

func runPlan(c *cli.Context) error {
	design, err := planDesign(c)
	if err != nil {
		return err
	}
	query, options, err := question(c, false)
	if err != nil {
		return err
	}
	var a answer
	var all []planned
	err = eachMaterial(c, query, options, func(outcomes []pipeline.Outcome) {
		for _, share := range pipeline.Plan(design, outcomes, c.Bool("together")) {
			share.Outcome.Try(func(r *export.Result) error {
				p := planned{title: r.Title(), grade: r.Curve.Grade, energiesMeV: share.EnergiesMeV, Forecast: share.Forecast}
				for _, energy := range p.energiesMeV {
					p.sigmasMb = append(p.sigmasMb, r.Curve.SigmaMb(energy))
				}
				if low := slices.Min(append(design.BeamsMeV, cmp.Or(design.MinMeV, r.Curve.MinMeV))); share.Outcome.Named && low < r.Curve.MinMeV {
					a.remarks = append(a.remarks, fmt.Sprintf("%s has no data below %.4g MeV. A point there would extend it, but counts for nothing here.", p.title, r.Curve.MinMeV))
				}
				all = append(all, p)
				return a.cover(c, r, func() []*report.Figure { return []*report.Figure{report.Plan(r, p.energiesMeV, p.Forecast)} })
			})
		}
	})
	a.remarks = append(a.remarks, fmt.Sprintf("Each point is taken to have an uncertainty of %.3g%%, of which %.3g%% is common to all.", 100*design.Unc, 100*design.UncCorr))
	if len(query.Patterns) == 1 && query.Patterns[0].Named() {
		a.sheet = planSteps(all)
		a.remarks = append(a.remarks, "The most useful point comes first. Each row's forecast includes the rows above it.")
	} else {
		a.sheet = planRanking(all, design.Points)
	}
	return errors.Join(err, a.deliver(c, "plan"))
}

// planSteps gives a row for each point.
func planSteps(all []planned) *sheet {
	s := newSheet("reaction", "point", "energy_mev", "sigma_mb", "mean_sd_log_now", "mean_sd_log_after", "cut_percent")
	for _, p := range all {
		for i, energy := range p.energiesMeV {
			s.add(p.title, i+1, energy, p.sigmasMb[i], p.MeanSD[0], p.MeanSD[i+1], 100*p.Cut(i+1))
		}
	}
	return s
}

// planRanking gives a row for each reaction, from the one that gains most.
func planRanking(all []planned, points int) *sheet {
	slices.SortStableFunc(all, func(a, b planned) int { return cmp.Compare(b.Cut(points), a.Cut(points)) })
	s := newSheet("reaction", "grade", "mean_sd_log_now", "mean_sd_log_after", "cut_percent", "energies_mev")
	for _, p := range all {
		s.add(p.title, string(p.grade), p.MeanSD[0], p.MeanSD[points], 100*p.Cut(points), energyCell(slices.Sorted(slices.Values(p.energiesMeV))))
	}
	return s
}

// An energyCell is a list of numbers in JSON, and those numbers with spaces between them elsewhere.
type energyCell []float64

func (e energyCell) String() string { return strings.Trim(fmt.Sprintf("%.6g", []float64(e)), "[]") }
