package report

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/x4eval/x4eval/evaluate"
	"github.com/x4eval/x4eval/export"
)

// A Variant is another evaluation of a result's reaction, to be drawn beside it.
type Variant struct {
	Name  string // such as "Previous"; never empty
	Curve *evaluate.Evaluation
}

// A curveTrace is a curve at energies close enough to join with straight lines.
// It starts at the first data: the fall to zero below them is a convention, and no result.
type curveTrace []evaluate.Value

func traceOf(c *evaluate.Evaluation, energy Axis) curveTrace {
	energies := append(energy.spread(320), c.MinMeV, c.MaxMeV)
	if !energy.Log { // a rise from threshold can be narrower than a step
		energies = append(energies, Axis{Min: c.MinMeV, Max: c.MaxMeV, Log: true}.spread(100)...)
	}
	energies = slices.DeleteFunc(energies, func(e float64) bool { return !energy.holds(e) || e < c.MinMeV })
	slices.Sort(energies)
	return c.At(slices.Compact(energies))
}

func (t curveTrace) each(f func(evaluate.Value) float64) []float64 {
	values := make([]float64, len(t))
	for i, v := range t {
		values[i] = f(v)
	}
	return values
}

func (t curveTrace) energies() []float64 {
	return t.each(func(v evaluate.Value) float64 { return v.EnergyMeV })
}

// sigmas gives exp(μ + sds·sd), divided by unit at each energy.
func (t curveTrace) sigmas(sds float64, unit func(energyMeV float64) float64) []float64 {
	return t.each(func(v evaluate.Value) float64 { return v.SigmaMb * math.Exp(sds*v.SDLog) / unit(v.EnergyMeV) })
}

func millibarn(float64) float64 { return 1 }

// traceBand fills ±2σ around a curve.
func (p *panel) traceBand(t curveTrace, fill color.NRGBA, unit func(float64) float64) {
	p.band(fill, t.energies(), t.sigmas(-2, unit), t.sigmas(2, unit))
}

// traceLine draws one value for each of the trace's, dotted where no data are near.
func (p *panel) traceLine(t curveTrace, style pen, ys []float64) {
	unsupported := style
	unsupported.dashes = dotted
	flagged := func(step int) bool { return t[step].Flag != "" || t[step+1].Flag != "" }
	xs := t.energies()
	for start, end := 0, 1; end < len(t); end++ {
		if end < len(t)-1 && flagged(end) == flagged(start) {
			continue
		}
		if flagged(start) {
			p.line(unsupported, xs[start:end+1], ys[start:end+1])
		} else {
			p.line(style, xs[start:end+1], ys[start:end+1])
		}
		start = end
	}
}

const sigmaTitle = "Cross section (mb)"

// Curve draws the data by experiment, the curve with its ±2σ band and any
// comparisons, and below them the ratio of each to the curve. If before is not
// nil, that evaluation lies behind the result's.
func Curve(r *export.Result, before *Variant, view View) *Figure {
	f := newFigure("curve", "measured cross sections, the evaluated curve with its band, and their ratio", r, view.width())
	energy := view.energyAxis(r.Curve)
	var early curveTrace
	if before != nil {
		energy = view.energyAxis(r.Curve, before.Curve)
		early = traceOf(before.Curve, energy)
	}
	now := traceOf(r.Curve, energy)
	data, experimentKeys := seriesOf(r, energy)
	panels := f.stack(energy, row{sigmaTitle, view.sigmaAxis([]curveTrace{now, early}, data), view.panelHeight()},
		row{"Ratio to curve", ratioAxis(r.Curve, now, data), 76})
	data, thinned := thin(data, f.Frame)

	for i, unit := range []func(float64) float64{millibarn, r.Curve.SigmaMb} {
		p := panels[i]
		p.traceBand(early, earlyBand, unit)
		p.traceBand(now, curveBand, unit)
		p.scatter(data, radiusFor(data)*(1-0.2*vg.Length(i)), unit)
		for j, c := range r.Comparisons {
			p.function(linePen(j), c.MinMeV, c.MaxMeV, c.SigmaMb, unit)
		}
		p.traceLine(early, earlyPen, early.sigmas(0, unit))
		p.traceLine(now, curvePen, now.sigmas(0, unit))
		p.finish()
	}

	keys := []key{{name: "Evaluation, ±2σ", line: curvePen, band: curveBand}}
	if before != nil {
		keys = append(keys, key{name: before.Name + ", ±2σ", line: earlyPen, band: earlyBand})
	}
	for j, c := range r.Comparisons {
		keys = append(keys, key{name: c.Name, line: linePen(j)})
	}
	f.legendLines(append(keys, statusKeys(now, data, thinned)...))
	f.legendColumns(experimentKeys)
	return f
}

// statusKeys explains the ways of drawing that the figure uses.
func statusKeys(t curveTrace, data []series, thinned bool) []key {
	var keys []key
	if slices.ContainsFunc(t, func(v evaluate.Value) bool { return v.Flag != "" }) {
		keys = append(keys, key{name: "No data near", line: pen{stroke: ink, width: curvePen.width, dashes: dotted}})
	}
	has := func(wanted status) bool {
		return slices.ContainsFunc(data, func(s series) bool { return s.status == wanted })
	}
	if has(discounted) {
		keys = append(keys, key{name: "Discounted", mark: mark{glyph: glyphs[0], colour: ink, hollow: true}})
	}
	if has(leftOut) {
		keys = append(keys, key{name: "Left out", mark: leftOutMark})
	}
	if thinned {
		keys = append(keys, key{name: "Overlapping points thinned", mark: mark{glyph: glyphs[0], colour: ink}})
	}
	return keys
}

// ratioAxis holds the fitted points but for their far tails, and the band where it is typical.
func ratioAxis(c *evaluate.Evaluation, t curveTrace, data []series) Axis {
	offsets := []float64{0}
	for _, s := range data {
		// A dense dataset speaks through a sample, and so doesn't drown the others.
		for i := 0; i < len(s.points) && s.status == fitted; i += 1 + len(s.points)/100 {
			if ratio := s.points[i].SigmaMb / c.SigmaMb(s.points[i].EnergyMeV); ratio > 0 {
				offsets = append(offsets, math.Abs(math.Log(ratio)))
			}
		}
	}
	sds := append(t.each(func(v evaluate.Value) float64 { return v.SDLog }), 0)
	return aroundOne(max(min(1.5*quantile(offsets, 0.93), 3*quantile(offsets, 0.75)), 3*quantile(sds, 0.5)))
}

// aroundOne gives an axis for ratios whose logarithms go as far as reach, within reason.
func aroundOne(reach float64) Axis {
	reach = min(max(reach, 0.05), math.Log(12))
	return Axis{Min: math.Exp(-reach), Max: math.Exp(reach), Log: true}
}

// function draws a cross section, divided by unit, over the energies that it covers.
func (p *panel) function(style pen, minMeV, maxMeV float64, sigmaMb, unit func(float64) float64) {
	covered := Axis{Min: max(p.X.Min, minMeV), Max: min(p.X.Max, maxMeV), Log: p.X.Log}
	if covered.Min >= covered.Max {
		return
	}
	var xs, ys []float64
	for _, energy := range covered.spread(600) {
		if divisor := unit(energy); divisor > 0 {
			xs, ys = append(xs, energy), append(ys, sigmaMb(energy)/divisor)
		}
	}
	p.line(style, xs, ys)
}

// Scan draws several evaluations of one reaction, side by side, each
// with its own data. It shows how the curve follows an experiment as that
// experiment's uncertainty shrinks.
func Scan(names []string, results []*export.Result, before Variant, view View) *Figure {
	f := newFigure("scan", "the evaluation for each uncertainty given to one experiment", results[0], view.width())
	energy := view.energyAxis(results[0].Curve, before.Curve)
	early := traceOf(before.Curve, energy)
	traces := make([]curveTrace, len(results))
	for i, r := range results {
		traces[i] = traceOf(r.Curve, energy)
	}
	data, experimentKeys := seriesOf(results[0], energy)
	sigma := view.sigmaAxis(traces, data)
	if view.YScale == "" && !sigma.Log { // the curves differ by percents, which an axis from zero would hide
		view.YScale = Log
		sigma = view.sigmaAxis(traces, data)
		sigma.Log = false
	}
	thinned := false
	for i, p := range f.grid(len(results), energy, row{sigmaTitle, sigma, 140}) {
		data, _ = seriesOf(results[i], energy)
		data, thinned = thin(data, p.Frame)
		p.traceBand(traces[i], curveBand, millibarn)
		p.scatter(data, 0.85*radiusFor(data), millibarn)
		p.traceLine(early, earlyPen, early.sigmas(0, millibarn))
		p.traceLine(traces[i], curvePen, traces[i].sigmas(0, millibarn))
		p.caption(names[i])
		p.finish()
	}
	keys := []key{{name: "Evaluation, ±2σ", line: curvePen, band: curveBand}, {name: before.Name, line: earlyPen}}
	f.legendLines(append(keys, statusKeys(traces[0], data, thinned)...))
	f.legendColumns(experimentKeys)
	return f
}
