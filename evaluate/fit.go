package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
)

// minEnergies is the fewest distinct energies that give a curve any shape.
const minEnergies = 3

// Fit evaluates a reaction. Where the data can't support that, the error wraps [ErrRefused].
func Fit(ctx context.Context, problem Problem, options Options) (*Evaluation, error) {
	e, _, err := fit(ctx, problem, options)
	return e, err
}

// A fitted model is the working state behind an Evaluation, which can still say how it depends on its data.
type fitted interface {
	// sensitivities gives one row to each energy, and one column to each of the Problem's datasets.
	sensitivities(energiesMeV []float64, datasets int) ([][]Sensitivity, error)
}

func fit(ctx context.Context, problem Problem, options Options) (*Evaluation, fitted, error) {
	if err := options.Check(); err != nil {
		return nil, nil, err
	}
	e := &Evaluation{Model: cmp.Or(options.Model, Robust), ThresholdMeV: problem.ThresholdMeV}
	data, err := e.admit(problem)
	if err != nil {
		return nil, nil, err
	}
	var model fitted
	switch {
	case e.Model == Paper:
		model, err = e.fitPaper(ctx, data, options)
	case options.Priors == nil:
		model, err = e.fitRobust(ctx, problem, data, defaultPriors())
	default:
		model, err = e.fitRobust(ctx, problem, data, options.Priors)
	}
	if err != nil {
		return nil, nil, err
	}
	return e, model, e.summarise(data)
}

// Check reports options that contradict each other or are out of range.
func (o Options) Check() error {
	positive := func(v float64) bool { return v > 0 && !math.IsInf(v, 0) }
	switch {
	case o.Model != "" && o.Model != Robust && o.Model != Paper:
		return fmt.Errorf("no model is named %q: choose robust or paper", o.Model)
	case o.Model != Paper && (o.Theta != nil || o.Steps != 0):
		return fmt.Errorf("theta and steps belong to the paper model")
	case o.Theta != nil && o.Steps != 0:
		return fmt.Errorf("give theta or steps, not both")
	case o.Theta != nil && (len(o.Theta) != 2 || !positive(o.Theta[0]) || !positive(o.Theta[1])):
		return fmt.Errorf("theta must be two positive numbers, not %v", o.Theta)
	case o.Steps < 0:
		return fmt.Errorf("steps must be positive, not %d", o.Steps)
	}
	return nil
}

func (e *Evaluation) note(format string, args ...any) {
	e.Notes = append(e.Notes, fmt.Sprintf(format, args...))
}

// quantile gives the value below which the share q of the values lie. It sorts them.
func quantile(values []float64, q float64) float64 {
	slices.Sort(values)
	at := q * float64(len(values)-1)
	low := int(at)
	high := min(low+1, len(values)-1)
	return values[low] + (at-float64(low))*(values[high]-values[low])
}

func median(values []float64) float64 { return quantile(values, 0.5) }

func clamp(v, low, high float64) float64 { return min(max(v, low), high) }

func square(v float64) float64 { return v * v }
