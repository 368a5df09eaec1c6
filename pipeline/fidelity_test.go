package pipeline_test

import (
	"math"
	"slices"
	"testing"

	"github.com/x4eval/x4eval/export"
	"github.com/x4eval/x4eval/pipeline"
)

// TestRealTablesAreFaithful gives the figures of docs/endf.md.
func TestRealTablesAreFaithful(t *testing.T) {
	var points, bins, offSigma, offSD []float64
	for _, shelf := range publish(t, realSnapshot(t), t.TempDir(), pipeline.Layout{}, "natNi(*,*)*", "27Al(*,*)*", "7Li(*,*)*", "238U(n,*)*", "197Au(*,*)*") {
		for _, outcome := range shelf.Outcomes {
			if outcome.Status() == export.Refused {
				continue
			}
			table, covariance := ourNumbers(t, outcome)
			sigma, sd := worstErrors(table, covariance)
			if sigma > export.Tolerance || sd > 0.3 {
				t.Errorf("%s: between its points the table is off by %.3g, and its bins' sd by %.3g", table.Title(), sigma, sd)
			}
			points, bins = append(points, float64(len(table.Values))), append(bins, float64(len(covariance.SigmaMb)))
			offSigma, offSD = append(offSigma, sigma), append(offSD, sd)
		}
	}
	for name, values := range map[string][]float64{"points": points, "bins": bins, "error of σ": offSigma, "error of sd": offSD} {
		slices.Sort(values)
		t.Logf("%s in %d curves: median %.3g, most %.3g", name, len(values), values[len(values)/2], values[len(values)-1])
	}
}

// worstErrors compares the table and its bins with the model, between the points of the valid range.
func worstErrors(table *export.Table, covariance *export.Covariance) (sigma, sd float64) {
	for i, b := range table.Values[1:] {
		a := table.Values[i]
		for along := 0.1; along < 1 && a.EnergyMeV >= table.Curve.MinMeV; along += 0.2 {
			v := table.Curve.At([]float64{a.EnergyMeV + along*(b.EnergyMeV-a.EnergyMeV)})[0]
			sigma = max(sigma, math.Abs((a.SigmaMb+along*(b.SigmaMb-a.SigmaMb))/v.SigmaMb-1))
			if bin, _ := slices.BinarySearch(covariance.UpperMeV, v.EnergyMeV); v.SDLog < 3 {
				sd = max(sd, math.Abs(math.Log(math.Sqrt(math.Log1p(covariance.Relative.At(bin, bin)))/v.SDLog)))
			}
		}
	}
	return sigma, sd
}
