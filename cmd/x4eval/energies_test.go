package main

import (
	"math"
	"slices"
	"testing"
)

func TestRowsShowTheShape(t *testing.T) {
	peaked := func(meV float64) float64 { return 70*math.Exp(-(meV-23)*(meV-23)/50) + 300/meV }
	rows := shapeEnergies(peaked, 13.76, 28000)
	if len(rows) > 40 || !slices.Contains(rows, 23) || rows[0] != 13.76 || rows[len(rows)-1] != 28000 {
		t.Fatalf("got %v", rows)
	}
	for i, high := range rows[1:] {
		low := rows[i]
		if line, curve := (peaked(low)+peaked(high))/2, peaked((low+high)/2); high <= low || math.Abs(line-curve) > 0.05*max(curve, 15) {
			t.Errorf("between %v and %v MeV the rows give %.3g mb, and the curve %.3g", low, high, line, curve)
		}
	}
}

func TestRowsOfANarrowRange(t *testing.T) {
	for _, maxMeV := range []float64{14.1000001, 14.10001, 14.2} {
		rows := shapeEnergies(math.Sqrt, 14.1, maxMeV)
		if !slices.IsSorted(rows) || len(rows) != len(slices.Compact(slices.Clone(rows))) || len(rows) < 2 {
			t.Errorf("up to %v MeV: %v", maxMeV, rows)
		}
	}
}
