package main

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/sync/errgroup"

	"github.com/x4eval/x4eval/export"
	"github.com/x4eval/x4eval/export/report"
	"github.com/x4eval/x4eval/pipeline"
)

// mostDrawn is the most reactions that get figures without being asked.
const mostDrawn = 200

func reportFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{
			Name: "report", Value: "auto",
			Usage: fmt.Sprintf("make figures and report.html `WHEN`: always, never, or auto for up to %d reactions", mostDrawn),
		},
		figureFormatFlag(),
	}
}

func figureFormatFlag() cli.Flag {
	return &cli.StringFlag{Name: "figure-format", Value: "svg", Usage: "draw figures as `FORMATS`: svg, png, pdf"}
}

func figureFormats(c *cli.Context) ([]report.Format, error) {
	formats, err := report.ParseFormats(c.String("figure-format"))
	if err != nil {
		return nil, usagef("--figure-format: %w", err)
	}
	return formats, nil
}

// An output fills the folder of --out, a material at a time.
type output struct {
	c      *cli.Context
	folder *pipeline.Folder
	rows   []export.IndexRow

	report  *report.Report // nil for none
	always  bool
	undrawn []*export.Result
}

// newOutput gives nil where there is no --out. It touches no file.
func newOutput(c *cli.Context) (*output, error) {
	if c.String("out") == "" {
		for _, flag := range []string{"out", "tapes", "report", "figure-format"} {
			if c.IsSet(flag) {
				return nil, usagef("--%s needs a folder: give --out DIR", flag)
			}
		}
		return nil, nil
	}
	formats, err := figureFormats(c)
	if err != nil {
		return nil, err
	}
	when := strings.ToLower(c.String("report"))
	if !slices.Contains([]string{"auto", "always", "never"}, when) {
		return nil, usagef("--report is auto, always or never, not %q", when)
	}
	o := &output{c: c, always: when == "always", folder: outFolder(c)}
	if when != "never" {
		o.report = &report.Report{Command: report.CommandLine(os.Args[1:]), Formats: formats}
	}
	return o, nil
}

func outFolder(c *cli.Context) *pipeline.Folder {
	return pipeline.NewFolder(c.String("out"), func(message string) { warnf(c, "%s", message) })
}

func (o *output) add(shelf pipeline.Shelf) error {
	o.rows = append(o.rows, shelf.Rows...)
	for _, outcome := range shelf.Outcomes {
		o.folder.Claim(outcome)
		switch {
		case o.report == nil:
		case outcome.Err != nil:
			o.report.Skip(outcome.Title(), outcome.Err.Error())
		default:
			o.undrawn = append(o.undrawn, outcome.Result)
		}
	}
	if err := o.folder.Write(shelf.Files...); err != nil {
		return err
	}
	if o.always {
		return o.draw()
	}
	if len(o.undrawn) > mostDrawn {
		warnf(o.c, "no figures or report for more than %d reactions; --report always makes them", mostDrawn)
		o.report, o.undrawn = nil, nil
	}
	return nil
}

func (o *output) draw() error {
	var pool errgroup.Group
	pool.SetLimit(runtime.GOMAXPROCS(0))
	for _, result := range o.undrawn {
		pool.Go(func() error {
			if err := o.c.Context.Err(); err != nil {
				return err
			}
			figures, err := o.report.Add(result)
			if err != nil {
				return fmt.Errorf("drawing %s: %w", result.Title(), err)
			}
			var files []export.File
			for _, figure := range figures {
				files = append(files, export.File{Path: "figures/" + result.Stem() + figure.Suffix, Data: figure.Data})
			}
			return o.folder.Write(files...)
		})
	}
	o.undrawn = nil
	return pool.Wait()
}

func (o *output) finish() error {
	if err := o.folder.Write(export.File{Path: "index.csv", Data: export.Index(o.rows)}); err != nil {
		return err
	}
	if o.report != nil {
		var page bytes.Buffer
		if err := o.draw(); err != nil {
			return err
		}
		if err := o.report.WriteHTML(&page); err != nil {
			return err
		}
		if err := o.folder.Write(export.File{Path: "report.html", Data: page.Bytes()}); err != nil {
			return err
		}
	}
	warnf(o.c, "the results are in %s", o.c.String("out"))
	return o.folder.Finish()
}
