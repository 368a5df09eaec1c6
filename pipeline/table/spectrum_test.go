package table

import (
	"math"
	"testing"
)

func TestUnevenSpectraMustSayWhatTheyAre(t *testing.T) {
	for heading, accepted := range map[string]bool{
		"flux": false, "flux per group": false, "flux (n/cm2/s)": false, "counts": false,
		"flux per MeV": true, "Flux (n/cm2/s/eV)": true, "flux (1/(cm2 s MeV))": true, "flux (cm-2 MeV-1)": true,
		"dN/dE": true, "flux_per_kev": true, "flux per lethargy": true,
	} {
		if _, err := asDensity([][2]float64{{1, 1}, {2, 1}, {9, 1}}, heading); (err == nil) != accepted {
			t.Errorf("%q: got %v", heading, err)
		}
	}
}

func TestAWideGroupOfLethargyKeepsItsParticles(t *testing.T) {
	rows, area := fromLethargy([][2]float64{{0.01, 3}, {10, 3}}), 0.0
	for i := 1; i < len(rows); i++ {
		area += (rows[i][0] - rows[i-1][0]) * (rows[i][1] + rows[i-1][1]) / 2
	}
	if want := 3 * math.Log(1000); math.Abs(area/want-1) > 1e-4 {
		t.Errorf("got %g, want %g", area, want)
	}
}
