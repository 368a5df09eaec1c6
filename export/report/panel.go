package report

import (
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Sizes, for a figure printed across both columns of a journal's page.
const (
	pageWidth  vg.Length = 482 // 170 mm
	titleSize  vg.Length = 11
	axisSize   vg.Length = 9.5
	tickSize   vg.Length = 8.5
	legendSize vg.Length = 7.5

	titleRoom  vg.Length = 24 // above the first panel
	axisRoom   vg.Length = 32 // below the last
	rightRoom  vg.Length = 12
	panelSpace vg.Length = 6
)

// A Frame is a rectangle of a figure with the values that its edges stand for.
type Frame struct {
	vg.Rectangle
	X, Y Axis
}

func (f Frame) place(x, y float64) vg.Point {
	size := f.Size()
	return vg.Point{X: f.Min.X + size.X*vg.Length(f.X.fraction(x)), Y: f.Max.Y - size.Y*vg.Length(f.Y.fraction(y))}
}

func (f Frame) places(xs, ys []float64) []vg.Point {
	points := make([]vg.Point, len(xs))
	for i := range xs {
		points[i] = f.place(xs[i], ys[i])
	}
	return points
}

// A panel draws data inside one frame of a figure.
type panel struct {
	Frame
	figure         *Figure
	xTitle, yTitle string // an axis without a title has no labels either
}

// A row is what varies among panels that share their horizontal axis.
type row struct {
	title  string
	axis   Axis
	height vg.Length
}

func yTicks(a Axis, height vg.Length) []tick { return a.ticks(max(height.Points()/36, 4.2)) }

// leftRoom is the margin that the title and labels of a vertical axis need.
func leftRoom(a Axis, height vg.Length) vg.Length {
	return max(widestLabel(yTicks(a, height)), 18) + 22
}

// stack adds panels, one below the other, over a common axis of energy.
func (f *Figure) stack(energy Axis, rows ...row) []*panel {
	var margin vg.Length
	for _, r := range rows {
		margin = max(margin, leftRoom(r.axis, r.height))
	}
	panels := make([]*panel, len(rows))
	for i, r := range rows {
		box := vg.Rectangle{Min: vg.Point{X: margin, Y: f.Height}, Max: vg.Point{X: f.Width - rightRoom, Y: f.Height + r.height}}
		panels[i] = &panel{Frame: Frame{Rectangle: box, X: energy, Y: r.axis}, figure: f, yTitle: r.title}
		f.Height += r.height + panelSpace
	}
	panels[len(rows)-1].xTitle = energyTitle
	f.Height += axisRoom - panelSpace
	f.Frame = panels[0].Frame
	return panels
}

// captionRoom lies above each panel of a grid.
const captionRoom vg.Length = 14

// grid adds n panels with the same axes, two abreast.
func (f *Figure) grid(n int, energy Axis, r row) []*panel {
	columns := min(n, 2)
	margin := leftRoom(r.axis, r.height)
	pitch := (f.Width - margin - rightRoom + 2*panelSpace) / vg.Length(columns)
	panels := make([]*panel, n)
	for i := range panels {
		corner := vg.Point{X: margin + pitch*vg.Length(i%columns), Y: f.Height + captionRoom}
		box := vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: pitch - 2*panelSpace, Y: r.height})}
		panels[i] = &panel{Frame: Frame{Rectangle: box, X: energy, Y: r.axis}, figure: f}
		if i%columns == 0 {
			panels[i].yTitle = r.title
		}
		if i+columns >= n {
			panels[i].xTitle = energyTitle
		}
		if i%columns == columns-1 || i == n-1 {
			f.Height = box.Max.Y + panelSpace
		}
	}
	f.Height += axisRoom - panelSpace
	f.Frame = panels[0].Frame
	return panels
}

func (p *panel) caption(name string) {
	p.figure.write(plain(shorten(name, 44)), p.Min.X, p.Min.Y-4, tickSize, left)
}

const energyTitle = "Incident energy (MeV)"

func (p *panel) clipper() *draw.Canvas { return &draw.Canvas{Rectangle: p.Rectangle} }

func (p *panel) line(style pen, xs, ys []float64) {
	p.figure.stroke(style, p.clipper().ClipLinesXY(p.places(xs, ys))...)
}

func (p *panel) level(style pen, y float64) {
	p.line(style, []float64{p.X.Min, p.X.Max}, []float64{y, y})
}

func (p *panel) band(fill color.NRGBA, xs, lower, upper []float64) {
	corners := p.places(xs, lower)
	for i := len(xs) - 1; i >= 0; i-- {
		corners = append(corners, p.place(xs[i], upper[i]))
	}
	p.figure.polygon(pen{fill: fill}, p.clipper().ClipPolygonXY(corners))
}

// finish draws the frame, ticks and titles over the data.
func (p *panel) finish() {
	f, size := p.figure, p.Size()
	length := func(t tick) vg.Length {
		if t.label == nil {
			return 2
		}
		return 4
	}
	var marks [][]vg.Point
	across, up := p.X.ticks(max(size.X.Points()/52, 3.5)), yTicks(p.Y, size.Y)
	if p.Y == p.X {
		up = across
	}
	for _, t := range across {
		x := p.place(t.value, p.Y.Min).X
		marks = append(marks, segment(x, p.Max.Y, x, p.Max.Y-length(t)), segment(x, p.Min.Y, x, p.Min.Y+length(t)))
		if t.label != nil && p.xTitle != "" {
			f.write(t.label, min(x, f.Width-t.label.width(tickSize)/2-1), p.Max.Y+12, tickSize, centre)
		}
	}
	for _, t := range up {
		y := p.place(p.X.Min, t.value).Y
		marks = append(marks, segment(p.Min.X, y, p.Min.X+length(t), y), segment(p.Max.X, y, p.Max.X-length(t), y))
		if t.label != nil && p.yTitle != "" {
			// A label at an edge moves inward, clear of the next panel's.
			f.write(t.label, p.Min.X-4, min(max(y+3, p.Min.Y+5), p.Max.Y+1), tickSize, right)
		}
	}
	f.stroke(pen{stroke: ink, width: 0.5}, marks...)
	f.rectangle(pen{stroke: ink, width: 0.7}, p.Rectangle)
	if p.xTitle != "" {
		f.write(plain(p.xTitle), p.Min.X+size.X/2, p.Max.Y+26, axisSize, centre)
	}
	if p.yTitle != "" {
		f.add(label{text: plain(p.yTitle), at: vg.Point{X: 12, Y: p.Min.Y + size.Y/2}, size: axisSize, align: centre, upright: true, colour: ink})
	}
}
