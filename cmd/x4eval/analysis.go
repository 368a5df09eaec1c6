package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/x4eval/x4eval/evaluate"
	"github.com/x4eval/x4eval/export"
	"github.com/x4eval/x4eval/export/report"
	"github.com/x4eval/x4eval/pipeline"
	"github.com/x4eval/x4eval/pipeline/curate"
)

// analysisFlags follow a command's own with those of every command that asks a question of an evaluation.
func analysisFlags(own ...cli.Flag) []cli.Flag {
	out := &cli.StringFlag{Name: "out", Usage: "draw the answer in `DIR`/analysis"}
	return slices.Concat(own, []cli.Flag{out, figureFormatFlag(), formatFlag()}, modelFlags(), selectionFlags(), []cli.Flag{dbFlag()})
}

// question reads what is to be evaluated, and how.
func question(c *cli.Context, oneName bool) (query pipeline.Query, options evaluate.Options, err error) {
	if query, err = patternQuery(c); err != nil {
		return query, options, err
	}
	if oneName && (len(query.Patterns) != 1 || !query.Patterns[0].Named()) {
		return query, options, usagef("%s takes one reaction, named in full", c.Command.Name)
	}
	if _, err = figureFormats(c); err != nil {
		return query, options, err
	}
	if c.IsSet("figure-format") && c.String("out") == "" {
		return query, options, usagef("--figure-format needs a folder: give --out DIR")
	}
	options, err = modelOptions(c)
	return query, options, err
}

// eachMaterial evaluates the query, and passes the outcomes of each target and
// projectile to answer, which may fail them. Under a pattern a refusal is only a
// warning. It is an error if nothing is left.
func eachMaterial(c *cli.Context, query pipeline.Query, options evaluate.Options, answer func([]pipeline.Outcome)) error {
	snapshot, done, err := openSnapshot(c)
	if err != nil {
		return err
	}
	defer done()
	tally := newTally(c)
	fit := func(s *curate.Selection) pipeline.Outcome { return pipeline.Fit(c.Context, s, options) }
	gather := func(_ pipeline.Material, outcomes []pipeline.Outcome) []pipeline.Outcome { return outcomes }
	for outcomes, err := range pipeline.Stream(c.Context, pipeline.Materials(c.Context, snapshot, query), fit, gather) {
		if err != nil {
			return err
		}
		answer(outcomes)
		for _, o := range outcomes {
			tally.add(o)
		}
	}
	if tally.refused > 0 {
		if tally.evaluated+tally.failed+len(tally.named) == 0 {
			return noMatchf("none of the %d reactions has the data for this; name one to see why", tally.refused)
		}
		warnf(c, "too little data for %d of the reactions; name one to see why", tally.refused)
		tally.refused = 0 // which evaluate would look for in its index
	}
	return tally.verdict()
}

// An answer is the rows and figures of an analysis, with what qualifies them.
type answer struct {
	*sheet
	remarks  []string       // on the answer as a whole
	more     map[string]any // the remarks' figures, for JSON
	notes    [][]string     // on each evaluation
	invented bool
	files    []export.File
}

// cover records an evaluation that the rows rest on. Its figures are drawn only if --out asks for them.
func (a *answer) cover(c *cli.Context, r *export.Result, draw func() []*report.Figure) error {
	a.notes, a.invented = append(a.notes, append([]string{r.Title() + ":"}, r.Summary()...)), a.invented || r.Invented
	if c.String("out") == "" {
		return nil
	}
	formats, err := figureFormats(c)
	if err != nil {
		return err
	}
	files, err := report.Files(draw(), formats)
	for _, file := range files {
		a.files = append(a.files, export.File{Path: "analysis/" + r.Name() + file.Suffix, Data: file.Data})
	}
	return err
}

// deliver writes the figures, and prints the rows: in JSON, under the key.
func (a *answer) deliver(c *cli.Context, key string) error {
	if len(a.rows) == 0 {
		return nil
	}
	if len(a.files) > 0 {
		if err := outFolder(c).Write(a.files...); err != nil {
			return err
		}
		warnf(c, "the figures are in %s", filepath.Join(c.String("out"), "analysis"))
	}
	notes := append([]string{}, a.remarks...)
	if a.invented {
		notes = slices.Insert(notes, 0, export.InventedNotice)
	}
	if format(c) != formatTable || len(a.notes) == 1 { // those of many would bury a table
		notes = append(notes, slices.Concat(a.notes...)...)
	}

	var out bytes.Buffer
	var err error
	switch format(c) {
	case formatJSON:
		object := map[string]any{"notes": notes}
		maps.Copy(object, a.more)
		err = a.writeJSON(&out)
		object[key] = json.RawMessage(out.Bytes())
		return errors.Join(err, printJSON(c, object))
	case formatCSV:
		for _, note := range notes {
			out.Write(export.AppendComment(nil, note))
		}
		err = a.writeCSV(&out)
	default:
		a.round()
		err = a.writeTable(&out)
		out.WriteString("\n")
		for _, note := range notes {
			fmt.Fprintln(&out, printable(note))
		}
	}
	if err == nil {
		_, err = out.WriteTo(c.App.Writer)
	}
	return err
}

// round drops the digits that mean nothing to a reader.
func (a *answer) round() {
	for _, row := range a.rows {
		for i, cell := range row {
			switch number, ok := cell.(float64); {
			case !ok || math.IsNaN(number) || strings.HasSuffix(a.columns[i], "_mev") || a.columns[i] == "sigma_mb":
			case strings.HasSuffix(a.columns[i], "_percent"):
				row[i] = fmt.Sprintf("%.1f", number)
			default:
				row[i] = fmt.Sprintf("%.3g", number)
			}
		}
	}
}

// energyPair reads a flag that gives two energies.
func energyPair(c *cli.Context, name string) (first, second float64, err error) {
	energies, err := energyList(c, name)
	if err != nil || !c.IsSet(name) {
		return 0, 0, err
	}
	if len(energies) != 2 {
		return 0, 0, usagef("--%s takes two energies, with a comma between them", name)
	}
	return energies[0], energies[1], nil
}

// energyRange reads a flag that gives a lower and an upper energy.
func energyRange(c *cli.Context, name string) (minMeV, maxMeV float64, err error) {
	if minMeV, maxMeV, err = energyPair(c, name); err == nil && c.IsSet(name) && minMeV >= maxMeV {
		err = usagef("--%s takes the lower energy first, and then a higher one", name)
	}
	return minMeV, maxMeV, err
}
