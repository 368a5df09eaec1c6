package report

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"

	"github.com/x4eval/x4eval/evaluate"
	"github.com/x4eval/x4eval/export"
)

// Correlation draws the correlation of ln σ between energies of the valid
// range, beside that of an earlier evaluation if before is not nil.
func Correlation(r *export.Result, before *Variant, view View) *Figure {
	const barRoom = 58
	variants, width := []Variant{{Curve: r.Curve}}, min(view.width(), 330)
	energy := view.validRange(r.Curve)
	if before != nil {
		variants, width = []Variant{*before, {Name: "Evaluation", Curve: r.Curve}}, view.width()
		energy = view.validRange(r.Curve, before.Curve)
	}
	energy = energy.within(view.MinMeV, view.MaxMeV)
	f := newFigure("correlation", "correlation of the evaluated cross section between energies", r, width)
	if before == nil {
		f.Height -= captionRoom
	}

	f.Width -= barRoom
	n := vg.Length(len(variants))
	side := (f.Width - leftRoom(energy, f.Width/n) - rightRoom - 2*panelSpace*(n-1)) / n
	panels := f.grid(len(variants), energy, row{energyTitle, energy, side})
	f.Width += barRoom
	for i, p := range panels {
		f.add(picture{Rectangle: p.Rectangle, image: correlationImage(variants[i].Curve, energy)})
		if before != nil {
			p.caption(variants[i].Name)
		}
		p.finish()
	}
	last := panels[len(panels)-1]
	f.colourBar(vg.Rectangle{Min: vg.Point{X: last.Max.X + 10, Y: last.Min.Y}, Max: vg.Point{X: last.Max.X + 20, Y: last.Max.Y}})
	return f
}

// levels is the number of colours from −1 to 1. It is odd, so that zero has the middle one.
const levels = 21

// levelColour runs from blue through white to vermilion, darkening toward both ends.
func levelColour(level int) color.NRGBA {
	stops := []color.NRGBA{{0x08, 0x3d, 0x6e, 0xff}, sky, {0xf8, 0xf8, 0xf8, 0xff}, {0xf2, 0x9e, 0x5c, 0xff}, {0x8c, 0x2d, 0x04, 0xff}}
	place := float64(level) / (levels - 1) * float64(len(stops)-1)
	i := min(int(place), len(stops)-2)
	mix := func(a, b uint8) uint8 {
		return uint8(math.Round(float64(a) + (place-float64(i))*(float64(b)-float64(a))))
	}
	return color.NRGBA{mix(stops[i].R, stops[i+1].R), mix(stops[i].G, stops[i+1].G), mix(stops[i].B, stops[i+1].B), 0xff}
}

// correlationImage interpolates the matrix between its energies, and rounds it to the colours' levels.
func correlationImage(c *evaluate.Evaluation, energy Axis) image.Image {
	const energies, pixels = 161, 640
	covariance := c.LogCovariance(energy.spread(energies))
	var correlation [energies][energies]float64
	for i := range energies {
		for j := range energies {
			if product := covariance.At(i, i) * covariance.At(j, j); product > 0 {
				correlation[i][j] = covariance.At(i, j) / math.Sqrt(product)
			}
		}
	}
	palette := make(color.Palette, levels)
	for level := range palette {
		palette[level] = levelColour(level)
	}
	picture := image.NewPaletted(image.Rect(0, 0, pixels, pixels), palette)
	cell := func(pixel int) (int, float64) {
		place := (float64(pixel) + 0.5) / pixels * (energies - 1)
		return int(place), place - math.Floor(place)
	}
	for y := range pixels {
		i, s := cell(pixels - 1 - y)
		for x := range pixels {
			j, t := cell(x)
			value := (1-s)*((1-t)*correlation[i][j]+t*correlation[i][j+1]) + s*((1-t)*correlation[i+1][j]+t*correlation[i+1][j+1])
			picture.Pix[y*picture.Stride+x] = uint8(min(max(int((value+1)/2*(levels-1)+0.5), 0), levels-1))
		}
	}
	return picture
}

func (f *Figure) colourBar(box vg.Rectangle) {
	bar := Frame{Rectangle: box, X: Axis{Max: 1}, Y: Axis{Min: -1, Max: 1}}
	for level := range levels {
		// Each colour runs to the top, under the next, so that no seam shows between them.
		from := max((2*float64(level)-1)/(levels-1)-1, -1)
		f.rectangle(pen{fill: levelColour(level)}, vg.Rectangle{Min: box.Min, Max: bar.place(1, from)})
	}
	f.rectangle(pen{stroke: ink, width: 0.7}, box)
	for _, value := range bar.Y.spread(5) {
		at := bar.place(1, value)
		f.stroke(pen{stroke: ink, width: 0.5}, segment(at.X, at.Y, at.X+2.5, at.Y))
		f.write(numberText(value, 1), at.X+22, at.Y+3, tickSize, right)
	}
	f.add(label{text: plain("Correlation"), at: bar.place(1, 0).Add(vg.Point{X: 36}), size: axisSize, align: centre, upright: true, colour: ink})
}
