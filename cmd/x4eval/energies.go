package main

import (
	"math"
	"slices"

	"github.com/x4eval/x4eval/export"
)

// shapeEnergies chooses the rows of a table for people: round energies, the
// peak, and more wherever a straight line between rows strays from the curve.
func shapeEnergies(sigmaMb func(meV float64) float64, minMeV, maxMeV float64) []float64 {
	const tolerance, mostAdded = 0.03, 14
	round := roundEnergies(minMeV, maxMeV)
	var fine, sigmas []float64
	var rows []int // indices into fine
	for i, meV := range round {
		if i > 0 {
			fine = append(fine, roundBetween(round[i-1], meV)...)
		}
		rows, fine = append(rows, len(fine)), append(fine, meV)
	}
	for _, meV := range fine {
		sigmas = append(sigmas, sigmaMb(meV))
	}
	peakMb := slices.Max(sigmas)
	add := func(row int) {
		if at, found := slices.BinarySearch(rows, row); !found {
			rows = slices.Insert(rows, at, row)
		}
	}
	add(max(0, slices.Index(sigmas, peakMb)))
	for range mostAdded {
		worst, furthest := 0, tolerance
		for k := range rows[1:] {
			a, b := rows[k], rows[k+1]
			for i := a + 1; i < b; i++ {
				line := sigmas[a] + (sigmas[b]-sigmas[a])*(fine[i]-fine[a])/(fine[b]-fine[a])
				// Far below the peak a miss counts for less, or every row would go to the threshold.
				if off := math.Abs(line-sigmas[i]) / max(sigmas[i], peakMb/5); off > furthest {
					worst, furthest = i, off
				}
			}
		}
		add(worst)
	}
	energiesMeV := make([]float64, len(rows))
	for k, row := range rows {
		energiesMeV[k] = fine[row]
	}
	return energiesMeV
}

// roundBetween gives the multiples of a power of ten that lie between two energies: from 2 to 25 of them.
func roundBetween(lowMeV, highMeV float64) (energiesMeV []float64) {
	step := math.Pow(10, math.Floor(math.Log10((highMeV-lowMeV)/2.5)))
	for i := range 26 {
		meV := export.Round((math.Floor(lowMeV/step) + float64(i)) * step)
		if meV > export.Round(lowMeV) && meV < export.Round(highMeV) {
			energiesMeV = append(energiesMeV, meV)
		}
	}
	return slices.Compact(energiesMeV)
}

// roundEnergies gives the ends of a range and some twenty round energies between them.
func roundEnergies(minMeV, maxMeV float64) []float64 {
	const most = 24
	energiesMeV := []float64{minMeV}
	add := func(energy float64) {
		if energy = export.Round(energy); energy > export.Round(minMeV) && energy < export.Round(maxMeV) {
			energiesMeV = append(energiesMeV, energy)
		}
	}
	if decades := math.Log10(maxMeV / minMeV); decades > 1.3 {
		steps := []float64{1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8}
		if decades*float64(len(steps)) > most {
			steps = []float64{1, 1.5, 2, 3, 5, 7}
		}
		for decade := math.Pow(10, math.Floor(math.Log10(minMeV))); decade < maxMeV; decade *= 10 {
			for _, step := range steps {
				add(step * decade)
			}
		}
		return append(energiesMeV, maxMeV)
	}
	unit := math.Pow(10, math.Floor(math.Log10((maxMeV-minMeV)/most)))
	steps := []float64{unit, 2 * unit, 5 * unit, 10 * unit}
	step := steps[slices.IndexFunc(steps, func(step float64) bool { return (maxMeV-minMeV)/step <= most+1 })]
	for i := range most + 3 {
		add((math.Floor(minMeV/step) + float64(i)) * step)
	}
	return append(slices.Compact(energiesMeV), maxMeV)
}
