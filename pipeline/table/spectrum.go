package table

import (
	"fmt"
	"math"
	"regexp"
	"strings"
)

// asDensity gives a spectrum's rows per unit of energy. Particles in each group
// differ from that unless the rows are evenly spaced, so other rows need a heading that says which it is.
func asDensity(rows [][2]float64, heading string) ([][2]float64, error) {
	lower := strings.ToLower(heading)
	switch {
	case strings.Contains(lower, "lethargy"):
		return fromLethargy(rows), nil
	case evenlySpaced(rows), regexp.MustCompile(`(/|per[ _])[^/]*[kmg]?ev|ev\^?(-1|⁻¹)|/ ?de\b|density|differential`).MatchString(lower):
		return rows, nil
	}
	return nil, fmt.Errorf("the rows are unevenly spaced, and %q doesn't say that it is per unit of energy: "+
		`name it "flux per MeV" or "flux per lethargy"; divide a group's flux by its width, and give it at both edges`, heading)
}

func evenlySpaced(rows [][2]float64) bool {
	step := (rows[len(rows)-1][0] - rows[0][0]) / float64(len(rows)-1)
	for i := 1; i < len(rows); i++ {
		if math.Abs(rows[i][0]-rows[i-1][0]-step) > 0.01*step {
			return false
		}
	}
	return true
}

// fromLethargy divides by the energy. It first adds rows, linear in ln E,
// since 1/E is far from a straight line across a wide group.
func fromLethargy(rows [][2]float64) (density [][2]float64) {
	const longestStep = 0.02 // in ln E
	for i, row := range rows {
		if i > 0 && rows[i-1][0] > 0 {
			last := rows[i-1]
			span := math.Log(row[0]) - math.Log(last[0])
			for step, steps := 1.0, math.Ceil(span/longestStep); step < steps; step++ {
				meV := last[0] * math.Exp(span*step/steps)
				density = append(density, [2]float64{meV, (last[1] + (row[1]-last[1])*step/steps) / meV})
			}
		}
		if row[0] > 0 {
			density = append(density, [2]float64{row[0], row[1] / row[0]})
		}
	}
	return density
}
