package report

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/x4eval/x4eval/evaluate"
)

// A Scale says how values are spaced along an axis. The empty one suits the data.
type Scale string

// The scales.
const (
	Linear Scale = "linear"
	Log    Scale = "log"
)

// A View chooses what a figure shows. Whatever is zero is chosen to suit the data.
type View struct {
	Width          vg.Length
	XScale, YScale Scale
	MinMeV, MaxMeV float64
	MinMb, MaxMb   float64
}

func (v View) width() vg.Length { return cmp.Or(v.Width, pageWidth) }

// panelHeight keeps a main panel tall enough to read in a narrow figure.
func (v View) panelHeight() vg.Length { return min(max(0.48*v.width(), 190), 270) }

// within gives the axis with the ends that the user chose. An end left open
// gives way where the two would cross.
func (a Axis) within(low, high float64) Axis {
	a.Min, a.Max = cmp.Or(low, a.Min), cmp.Or(high, a.Max)
	switch {
	case a.Max > a.Min*(1+1e-9):
	case high == 0:
		a.Max = 2 * a.Min
	default:
		a.Min = a.Max / 2
	}
	return a
}

// wide reports whether a range of energies is better shown on a logarithmic axis.
func (a Axis) wide() bool { return a.Max > 10*a.Min || a.Max > max(5*a.Min, 1000) }

// validRange spans the valid ranges of all the curves, with no margin.
func (v View) validRange(curves ...*evaluate.Evaluation) Axis {
	a := Axis{Min: math.Inf(1)}
	for _, c := range curves {
		a.Min, a.Max = min(a.Min, c.MinMeV), max(a.Max, c.MaxMeV)
	}
	shown := a.within(v.MinMeV, v.MaxMeV)
	a.Log = v.XScale == Log || v.XScale == "" && shown.wide()
	return a.within(0, 0)
}

func (v View) energyAxis(curves ...*evaluate.Evaluation) Axis {
	a := v.validRange(curves...).padded(0.04)
	a.Min = max(a.Min, curves[0].ResonanceEndMeV) // a margin full of resonances would only distract
	return a.within(v.MinMeV, v.MaxMeV)
}

// sigmaAxis holds the curves, and as much of their bands and the data as won't flatten them.
func (v View) sigmaAxis(traces []curveTrace, data []series) Axis {
	var curve, extent []float64
	for _, t := range traces {
		for _, value := range t {
			if value.Flag != evaluate.Extrapolated && value.SigmaMb > 0 {
				curve = append(curve, value.SigmaMb)
				extent = append(extent, value.SigmaMb*math.Exp(-2*value.SDLog), value.SigmaMb*math.Exp(2*value.SDLog))
			}
		}
	}
	if len(curve) == 0 {
		curve = []float64{1} // the view lies beside the data
	}
	lowest, peak := slices.Min(curve), slices.Max(curve)
	linear := v.YScale == Linear || v.YScale == "" && quantile(curve, 0.25) > peak/25
	ceiling := 15 * peak
	if linear {
		ceiling = 2.2 * peak
	}
	for _, s := range data {
		for _, p := range s.points {
			if s.status != leftOut && p.SigmaMb > 0 && p.SigmaMb < ceiling { // higher ones become arrowheads
				extent = append(extent, p.SigmaMb, p.SigmaMb+min(p.UncMb, p.SigmaMb))
			}
		}
	}
	extent = append(extent, curve...)
	if linear {
		return Axis{Max: 1.06 * min(slices.Max(extent), ceiling)}.within(v.MinMb, v.MaxMb)
	}
	a := Axis{Min: max(slices.Min(extent), lowest/5, peak/1e7), Max: min(slices.Max(extent), ceiling), Log: true}
	return a.within(0, 0).padded(0.05).within(v.MinMb, v.MaxMb)
}

// quantile gives the value that the share q of the values lie below. It sorts them.
func quantile(values []float64, q float64) float64 {
	slices.Sort(values)
	return values[int(q*float64(len(values)-1))]
}
