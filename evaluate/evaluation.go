package evaluate

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// An Evaluation is a fitted curve: ln σ is Gaussian, with mean μ(E) and
// covariance S(E, E′). It is safe for concurrent use.
type Evaluation struct {
	Model Model
	Theta []float64 // Paper: θ1 and θ2
	Stop  string    // why the search for hyperparameters ended

	ThresholdMeV   float64 // as in the Problem
	OnsetMeV       float64 // the curve is zero up to here; never below ThresholdMeV
	MinMeV, MaxMeV float64 // the valid range, which the data span

	Grade       Grade
	Experiments int      // that informed the fit
	Points      int      // that informed the fit
	TypicalSD   float64  // the median of sd_log at the measured energies
	Notes       []string // what a user must know, in plain ASCII sentences

	Datasets []DatasetFit // one for each of the Problem's, in its order

	curve curve
}

// A Grade sums up how well a curve is known, from "A" down to "D".
type Grade string

// A DatasetFit says how one dataset sits against the curve.
type DatasetFit struct {
	ID            string
	Normalisation float64 // the fitted ratio of the dataset to the curve
	EnergyShift   float64 // the fitted error of its energies at their median, as a fraction
	Pull          float64 // ln(Normalisation), in units of its expected size
	Weight        float64 // near 1 for an ordinary dataset; toward 0 as it is discounted
	Outliers      []int   // indices of its points that were discounted one by one
	Unused        []int   // indices of its points that the fit left out; Notes say why
}

// Discounted reports whether the fit all but ignored the dataset's normalisation.
func (d DatasetFit) Discounted() bool { return d.Weight < 0.3 }

// A curve is a model's posterior, for energies above the onset.
type curve interface {
	// mean gives μ, the mean of ln(σ/mb).
	mean(energyMeV float64) float64
	// variance gives S(E, E).
	variance(energyMeV float64) float64
	// covariance gives S at each pair of the energies.
	covariance(energiesMeV []float64) *mat.SymDense
}

// A Value is the curve at one energy.
type Value struct {
	EnergyMeV float64
	SigmaMb   float64 // exp(μ)
	SDLog     float64 // the standard deviation of ln σ
	Flag      Flag
}

// LowerMb gives exp(μ − sd).
func (v Value) LowerMb() float64 { return v.SigmaMb * math.Exp(-v.SDLog) }

// UpperMb gives exp(μ + sd).
func (v Value) UpperMb() float64 { return v.SigmaMb * math.Exp(v.SDLog) }

// A Flag warns that a value doesn't rest on data nearby. It is empty where it does.
type Flag string

// The flags of a Value.
const (
	BelowThreshold Flag = "below-threshold"
	Extrapolated   Flag = "extrapolated"
	InGap          Flag = "gap"
)

// SigmaMb gives exp(μ) alone, which is cheaper than [Evaluation.At].
func (e *Evaluation) SigmaMb(energyMeV float64) float64 {
	if energyMeV <= e.OnsetMeV {
		return 0
	}
	return math.Exp(e.curve.mean(energyMeV))
}

// At gives the curve at each energy. Up to the onset, SigmaMb and SDLog are zero.
func (e *Evaluation) At(energiesMeV []float64) []Value {
	values := make([]Value, len(energiesMeV))
	for i, energy := range energiesMeV {
		values[i] = Value{EnergyMeV: energy, SigmaMb: e.SigmaMb(energy), Flag: e.flag(energy)}
		if energy > e.OnsetMeV {
			values[i].SDLog = math.Sqrt(max(e.curve.variance(energy), 0))
		}
	}
	return values
}

func (e *Evaluation) flag(energyMeV float64) Flag {
	switch {
	case energyMeV <= e.ThresholdMeV:
		return BelowThreshold
	case energyMeV < e.MinMeV || energyMeV > e.MaxMeV:
		return Extrapolated
	}
	return ""
}

// LogCovariance gives S, the covariance of ln σ, at each pair of the energies,
// of which there must be at least one. Rows up to the onset are zero.
func (e *Evaluation) LogCovariance(energiesMeV []float64) *mat.SymDense {
	var open []int
	var openMeV []float64
	for i, energy := range energiesMeV {
		if energy > e.OnsetMeV {
			open, openMeV = append(open, i), append(openMeV, energy)
		}
	}
	if len(open) == len(energiesMeV) {
		return e.curve.covariance(energiesMeV)
	}
	all := mat.NewSymDense(len(energiesMeV), nil)
	if len(open) > 0 {
		part := e.curve.covariance(openMeV)
		for i, row := range open {
			for j := i; j < len(open); j++ {
				all.SetSym(row, open[j], part.At(i, j))
			}
		}
	}
	return all
}
