package evaluate

import (
	"context"
	"math"
	"slices"
)

// A Sensitivity says how the curve at one energy moves as the noise variance of
// ln σ is raised by ε at every point of one dataset S, with the hyperparameters
// held fixed. With C = K + Σ and α = C⁻¹t:
//
//	Mean     = ∂μ/∂ε      = −K*C⁻¹ I_S α
//	Variance = ∂sd_log²/∂ε = K*C⁻¹ I_S C⁻¹K*ᵀ, which is never negative
//
// Where dense points were averaged, ε is added to each average.
type Sensitivity struct{ Mean, Variance float64 }

// Sensitivities fits as [Fit] does, and gives for each energy the sensitivity
// to each of the Problem's datasets. Outside the valid range it is that of the nearer end.
func Sensitivities(ctx context.Context, problem Problem, options Options, energiesMeV []float64) ([][]Sensitivity, error) {
	e, model, err := fit(ctx, problem, options)
	if err != nil {
		return nil, err
	}
	inside := make([]float64, len(energiesMeV))
	for i, energy := range energiesMeV {
		inside[i] = clamp(energy, e.MinMeV, e.MaxMeV)
	}
	return model.sensitivities(inside, len(e.Datasets))
}

// rivalReach is how far below the best a maximum's log-likelihood may lie and still matter.
const rivalReach = 6

// addRival records another maximum, given its ln σ and the best's, unless it is known already.
func (e *Evaluation) addRival(below float64, energiesMeV, best, other []float64) {
	if slices.ContainsFunc(e.Rivals, func(r Rival) bool { return math.Abs(r.LogLikelihoodBelow-below) < 0.1 }) {
		return
	}
	rival := Rival{LogLikelihoodBelow: below}
	for i, energy := range energiesMeV {
		if shift := math.Abs(other[i] - best[i]); shift > rival.LargestShift {
			rival.LargestShift, rival.AtMeV = shift, energy
		}
	}
	e.Rivals = append(e.Rivals, rival)
}
