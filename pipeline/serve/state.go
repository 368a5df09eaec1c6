package serve

import (
	"errors"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/x4eval/x4eval/evaluate"
	"github.com/x4eval/x4eval/exfor/nuclear"
	"github.com/x4eval/x4eval/export/report"
	"github.com/x4eval/x4eval/pipeline/curate"
)

// A curation is all that decides a curve. In a URL each part has its flag's name.
type curation struct {
	curate.Options
	Model evaluate.Model
}

// A state is all that a reaction's page shows.
type state struct {
	reaction nuclear.Reaction
	curation curation
	before   *curation // of the curve kept behind; nil for none
	view     report.View
}

// viewParameters are those of a URL that change the figure and not the curve.
var viewParameters = []string{"x", "y", "left", "right", "bottom", "top"}

func parseCuration(query url.Values) (curation, error) {
	c := curation{Model: evaluate.Robust}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		for _, value := range query[name] {
			var err error
			switch {
			case name == "data":
				err = errors.New("a page can't read files; use the command line")
			case strings.TrimSpace(value) == "": // an empty field of the form
			case name == "model":
				c.Model = evaluate.Model(strings.ToLower(value))
				err = evaluate.Options{Model: c.Model}.Check()
			default:
				err = c.Set(name, value)
			}
			if err != nil {
				return c, badRequestf("%s: %w", name, err)
			}
		}
	}
	return c, nil
}

func (c curation) values() url.Values {
	query := url.Values{}
	for _, setting := range c.Settings() {
		query.Add(setting.Name, setting.Value)
	}
	if c.Model != evaluate.Robust {
		query.Set("model", string(c.Model))
	}
	return query
}

// encode leaves unescaped what a query may hold as it is, so that a URL can be read.
func encode(query url.Values) string {
	return strings.NewReplacer("%2C", ",", "%28", "(", "%29", ")").Replace(query.Encode())
}

// noOptions stands for the defaults where an empty text would mean no curation at all.
const noOptions = "default"

// pack gives the curation as the value of one parameter.
func (c curation) pack() string {
	if packed := encode(c.values()); packed != "" {
		return packed
	}
	return noOptions
}

func unpack(packed string) (*curation, error) {
	switch packed {
	case "":
		return nil, nil
	case noOptions:
		packed = ""
	}
	query, err := url.ParseQuery(packed)
	if err != nil {
		return nil, badRequestf("the previous choices are malformed: %w", err)
	}
	c, err := parseCuration(query)
	return &c, err
}

func parseState(query url.Values) (s state, err error) {
	for _, name := range append([]string{"name", "before", "model", "yield", "emin", "emax"}, viewParameters...) {
		if len(query[name]) > 1 {
			return s, badRequestf("%s is given twice", name)
		}
	}
	if s.reaction, err = nuclear.ParseReaction(query.Get("name")); err != nil {
		return s, badRequestf("name: %w", err)
	}
	if s.view, err = parseView(query); err != nil {
		return s, err
	}
	if s.before, err = unpack(query.Get("before")); err != nil {
		return s, err
	}
	rest := maps.Clone(query)
	for _, name := range append([]string{"name", "before"}, viewParameters...) {
		rest.Del(name)
	}
	s.curation, err = parseCuration(rest)
	return s, err
}

func viewScales(v *report.View) map[string]*report.Scale {
	return map[string]*report.Scale{"x": &v.XScale, "y": &v.YScale}
}

func viewEdges(v *report.View) map[string]*float64 {
	return map[string]*float64{"left": &v.MinMeV, "right": &v.MaxMeV, "bottom": &v.MinMb, "top": &v.MaxMb}
}

func parseView(query url.Values) (v report.View, err error) {
	const smallest, largest = 1e-15, 1e15
	for name, scale := range viewScales(&v) {
		if *scale = report.Scale(query.Get(name)); *scale != "" && *scale != report.Linear && *scale != report.Log {
			return v, badRequestf("%s: %q is neither linear nor log", name, *scale)
		}
	}
	for name, edge := range viewEdges(&v) {
		if text := strings.TrimSpace(query.Get(name)); text != "" {
			*edge, err = strconv.ParseFloat(text, 64)
			if err != nil || math.IsNaN(*edge) || *edge != 0 && *edge < smallest || *edge > largest {
				return v, badRequestf("%s: %q is not a number from %g to %g", name, text, smallest, largest)
			}
		}
	}
	if v.MaxMeV > 0 && v.MinMeV >= v.MaxMeV || v.MaxMb > 0 && v.MinMb >= v.MaxMb {
		return v, badRequestf("each axis must end above its start")
	}
	return v, nil
}

func (s state) values() url.Values {
	query := s.curation.values()
	if s.before != nil {
		query.Set("before", s.before.pack())
	}
	for name, scale := range viewScales(&s.view) {
		if *scale != "" {
			query.Set(name, string(*scale))
		}
	}
	for name, edge := range viewEdges(&s.view) {
		if *edge != 0 {
			query.Set(name, strconv.FormatFloat(*edge, 'g', -1, 64))
		}
	}
	return query
}

// link gives the one URL of the state under a path.
func (s state) link(path string) string {
	link := path + "?" + encode(url.Values{"name": {s.reaction.String()}})
	if rest := encode(s.values()); rest != "" {
		link += "&" + rest
	}
	return link
}

func reactionLink(r nuclear.Reaction, yield nuclear.Yield) string {
	return state{reaction: r, curation: curation{Options: curate.Options{Yield: yield}, Model: evaluate.Robust}}.link("/reaction")
}
