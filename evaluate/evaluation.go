package evaluate

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/x4eval/x4eval/evaluate/gp"
)

// An Evaluation is a fitted curve: ln σ is Gaussian, with mean μ(E) and
// covariance S(E, E′). It is safe for concurrent use.
type Evaluation struct {
	Model Model
	Theta []float64 // Paper: θ1 and θ2
	Stop  string    // why the search for hyperparameters ended

	ThresholdMeV    float64    // as in the Problem
	ResonanceEndMeV float64    // a neutron reaction isn't evaluated below this; zero if it has no resonance range
	OnsetMeV        float64    // the curve is zero up to here; never below ThresholdMeV
	MinMeV, MaxMeV  float64    // the valid range, which the data span
	Gaps            []Interval // long stretches of the valid range without data

	Grade       Grade
	Experiments int      // that informed the fit
	Points      int      // that informed the fit
	TypicalSD   float64  // the median of sd_log at the measured energies
	Notes       []string // what a user must know, in plain ASCII sentences

	// HyperShare is the part of the variance, typically, that comes from not knowing the hyperparameters.
	HyperShare float64
	Rivals     []Rival // other maxima of the likelihood that the search found

	Datasets []DatasetFit // one for each of the Problem's, in its order

	curve curve
}

// A Rival is another maximum of the likelihood over the hyperparameters.
type Rival struct {
	LogLikelihoodBelow float64 // how far it lies below the best
	LargestShift       float64 // the most that its ln σ differs from the best's, at the data
	AtMeV              float64 // where that is
}

// A DatasetFit says how one dataset sits against the curve.
type DatasetFit struct {
	ID            string
	Normalisation float64 // the fitted ratio of the dataset to the curve
	EnergyShift   float64 // the fitted error of its energies where the curve is steep, as a fraction
	Pull          float64 // ln(Normalisation), in units of its expected size
	Weight        float64 // near 1 for an ordinary dataset; toward 0 as it is discounted
	Outliers      []int   // indices of its points that were discounted one by one
	Unused        []int   // indices of its points that the fit left out; Notes say why
}

// Discounted reports whether the fit all but ignored the dataset's normalisation.
func (d DatasetFit) Discounted() bool { return d.Weight < 0.3 }

// A curve is a model's posterior, from the first data upward.
type curve interface {
	// mean gives μ, the mean of ln(σ/mb).
	mean(energyMeV float64) float64
	// variance gives S(E, E).
	variance(energyMeV float64) float64
	// covariance gives S at each pair of the energies.
	covariance(energiesMeV []float64) gp.Matrix
	// longestStep gives a step in MeV too short to pass over a feature of the curve.
	longestStep(energyMeV float64) float64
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
	NotEvaluated   Flag = "extrapolated-to-zero"         // from the threshold to the onset: this zero is no result
	InResonances   Flag = "extrapolated-into-resonances" // the true value may be of any size
	InGap          Flag = "gap"
)

// SigmaMb gives exp(μ) alone, which is cheaper than [Evaluation.At].
func (e *Evaluation) SigmaMb(energyMeV float64) float64 {
	switch {
	case energyMeV <= e.OnsetMeV:
		return 0
	case energyMeV < e.MinMeV:
		return math.Exp(e.curve.mean(e.MinMeV)) * e.fall(energyMeV)
	}
	return math.Exp(e.curve.mean(energyMeV))
}

// At gives the curve at each energy. Up to the threshold, SigmaMb and SDLog are zero.
func (e *Evaluation) At(energiesMeV []float64) []Value {
	values := make([]Value, len(energiesMeV))
	for i, energy := range energiesMeV {
		values[i] = Value{EnergyMeV: energy, SigmaMb: e.SigmaMb(energy), Flag: e.flag(energy)}
		if energy > e.ThresholdMeV {
			variance := e.curve.variance(max(energy, e.MinMeV)) + e.fallCovariance(energy, energy)
			values[i].SDLog = math.Sqrt(max(variance, 0))
		}
	}
	return values
}

// LogCovariance gives S, the covariance of ln σ, at each pair of the energies,
// of which there must be at least one. Rows up to the onset are zero.
func (e *Evaluation) LogCovariance(energiesMeV []float64) *mat.SymDense {
	inside := make([]float64, len(energiesMeV))
	for i, energy := range energiesMeV {
		inside[i] = max(energy, e.MinMeV)
	}
	s := e.curve.covariance(inside)
	for i, a := range energiesMeV {
		row := s.Row(i)
		for j, b := range energiesMeV {
			switch {
			case a <= e.OnsetMeV || b <= e.OnsetMeV:
				row[j] = 0
			case a < e.MinMeV:
				row[j] += e.fallCovariance(a, b)
			}
		}
	}
	return mat.NewSymDense(s.Rows, s.Data)
}
