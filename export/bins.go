package export

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/x4eval/x4eval/evaluate"
)

// The covariance is first taken on fine cells, and neighbours are then merged
// for as long as the merged bin stands for each of its cells.
const (
	validCells = 64 // in the valid range, before any is halved
	footCells  = 4  // between the onset and the valid range; they always form one bin

	maxHalvings    = 5
	maxCellSDRatio = 1.08 // between the standard deviations at a cell's middle and at its edges

	maxSDRatio     = 1.12 // between a bin's standard deviation and a cell's, either way
	minCorrelation = 0.95 // of a bin's error with a cell's
)

// cells are narrow enough for the covariance at their middles to hold throughout.
type cells struct {
	edgesMeV []float64
	areas    []float64 // ∫σ dE, in mb·MeV
	relative *mat.SymDense
}

func (t *Table) binned() *Covariance {
	edgesMeV := t.cellEdges()
	middlesMeV := make([]float64, len(edgesMeV)-1)
	for i := range middlesMeV {
		middlesMeV[i] = (edgesMeV[i] + edgesMeV[i+1]) / 2
	}
	c := cells{edgesMeV, t.areas(edgesMeV), relativeCovariance(t.Curve, middlesMeV)}

	starts := []int{0}
	if foot, _ := slices.BinarySearch(middlesMeV, t.Curve.MinMeV); foot > 0 {
		starts = append(starts, foot)
	}
	for start := starts[len(starts)-1]; start < len(middlesMeV); {
		start = c.faithfulEnd(start)
		starts = append(starts, start)
	}
	return c.merge(starts)
}

// cellEdges spreads half of the cells evenly in ln E, and half as the grid's
// points lie, which crowd where the curve has structure.
func (t *Table) cellEdges() []float64 {
	first, last := t.Values[0].EnergyMeV, t.Values[len(t.Values)-1].EnergyMeV
	validMeV := []float64{min(max(Round(t.Curve.MinMeV), first), last)}
	for _, v := range t.Values {
		if v.EnergyMeV > validMeV[0] {
			validMeV = append(validMeV, v.EnergyMeV)
		}
	}
	var coarseMeV []float64
	next, done := 0.0, 0.0 // in cells from the start of the valid range
	for i, upper := range validMeV[1:] {
		step := math.Log(upper / validMeV[i])
		share := validCells / 2 * (step/math.Log(last/validMeV[0]) + 1/float64(len(validMeV)-1))
		for ; next < min(done+share, validCells); next++ {
			coarseMeV = append(coarseMeV, Round(validMeV[i]*math.Exp(step*(next-done)/share)))
		}
		done += share
	}

	var edgesMeV []float64
	for i := range footCells {
		edgesMeV = append(edgesMeV, Round(first+(validMeV[0]-first)*float64(i)/footCells))
	}
	coarse := t.Curve.At(append(coarseMeV, last))
	for i, upper := range coarse[1:] {
		edgesMeV = t.appendCells(edgesMeV, coarse[i], upper, maxHalvings)
	}
	return slices.Compact(append(edgesMeV, last))
}

// appendCells appends a cell's lower edge, or its halves' where the uncertainty changes fast.
func (t *Table) appendCells(edgesMeV []float64, lower, upper evaluate.Value, halvings int) []float64 {
	if halvings > 0 {
		middle := t.Curve.At([]float64{Round((lower.EnergyMeV + upper.EnergyMeV) / 2)})[0]
		if max(lower.SDLog, upper.SDLog) > maxCellSDRatio*middle.SDLog || middle.SDLog > maxCellSDRatio*min(lower.SDLog, upper.SDLog) {
			return t.appendCells(t.appendCells(edgesMeV, lower, middle, halvings-1), middle, upper, halvings-1)
		}
	}
	return append(edgesMeV, lower.EnergyMeV)
}

// areas integrates the table, interpolated linearly, between successive edges inside it.
func (t *Table) areas(edgesMeV []float64) []float64 {
	areas := make([]float64, len(edgesMeV)-1)
	for cell, i := 0, 1; cell < len(areas) && i < len(t.Values); {
		a, b := t.Values[i-1], t.Values[i]
		lower, upper := max(a.EnergyMeV, edgesMeV[cell]), min(b.EnergyMeV, edgesMeV[cell+1])
		areas[cell] += (upper - lower) * between(a, b, (lower+upper)/2)
		if b.EnergyMeV <= edgesMeV[cell+1] {
			i++
		} else {
			cell++
		}
	}
	return areas
}

// between interpolates the cross section linearly.
func between(a, b evaluate.Value, energyMeV float64) float64 {
	return a.SigmaMb + (b.SigmaMb-a.SigmaMb)*(energyMeV-a.EnergyMeV)/(b.EnergyMeV-a.EnergyMeV)
}

// faithfulEnd gives the end of the longest faithful bin that begins at a cell.
func (c cells) faithfulEnd(start int) int {
	// withBin[i] is Σ area[j]·R[i][j] over the bin's cells j.
	withBin := make([]float64, 0, len(c.areas)-start)
	area := 0.0
	for end := start; end < len(c.areas); end++ {
		area += c.areas[end]
		withBin = append(withBin, c.areas[end]*c.relative.At(end, end))
		for i := start; i < end; i++ {
			withBin[i-start] += c.areas[end] * c.relative.At(i, end)
			withBin[end-start] += c.areas[i] * c.relative.At(i, end)
		}
		variance := 0.0
		for i, sum := range withBin {
			variance += c.areas[start+i] / area * sum / area
		}
		for i, sum := range withBin {
			own := c.relative.At(start+i, start+i)
			faithful := max(own/variance, variance/own) <= maxSDRatio*maxSDRatio && sum/area >= minCorrelation*math.Sqrt(own*variance)
			if !faithful && end > start {
				return end
			}
		}
	}
	return len(c.areas)
}

// merge averages over the bins that begin at the given cells, so that each
// bin's integral keeps its variance:
//
//	F[k][l] = Σ area[i]·R[i][j]·area[j] / (Σ area[i] · Σ area[j]),  i in bin k, j in bin l
func (c cells) merge(starts []int) *Covariance {
	bins := len(starts) - 1
	merged := &Covariance{Relative: mat.NewSymDense(bins, nil)}
	shares := make([]float64, len(c.areas))
	for k := range bins {
		area := 0.0
		for _, a := range c.areas[starts[k]:starts[k+1]] {
			area += a
		}
		for i := starts[k]; i < starts[k+1] && area > 0; i++ {
			shares[i] = c.areas[i] / area
		}
		lower, upper := c.edgesMeV[starts[k]], c.edgesMeV[starts[k+1]]
		merged.LowerMeV, merged.UpperMeV = append(merged.LowerMeV, lower), append(merged.UpperMeV, upper)
		merged.SigmaMb = append(merged.SigmaMb, area/(upper-lower))
	}
	for k := range bins {
		for l := k; l < bins; l++ {
			sum := 0.0
			for i := starts[k]; i < starts[k+1]; i++ {
				for j := starts[l]; j < starts[l+1]; j++ {
					sum += shares[i] * c.relative.At(i, j) * shares[j]
				}
			}
			merged.Relative.SetSym(k, l, sum)
		}
	}
	return merged
}
