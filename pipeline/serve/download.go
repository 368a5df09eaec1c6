package serve

import (
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/x4eval/x4eval/export/report"
	"github.com/x4eval/x4eval/pipeline"
)

var downloads = []string{"csv", "endf", "svg", "png", "pdf"}

func (s *server) download(r *request) (*reply, error) {
	kind := r.PathValue("kind")
	if !slices.Contains(downloads, kind) {
		return nil, notFoundf("a download is one of %s", strings.Join(downloads, ", "))
	}
	st, err := parseState(r.query)
	if err != nil {
		return nil, err
	}
	outcome, _, err := s.evaluate(r, st.reaction, st.curation)
	switch {
	case err != nil:
		return nil, err
	case outcome.Err != nil:
		return nil, unavailable(outcome.Err.Error())
	case kind == "csv" || kind == "endf":
		shelf := pipeline.Render([]pipeline.Outcome{outcome}, pipeline.Layout{})
		for _, file := range shelf.Files {
			if path.Ext(file.Path) == "."+kind {
				return &reply{body: file.Data, media: "text/plain; charset=utf-8", file: path.Base(file.Path)}, nil
			}
		}
		return nil, unavailable(shelf.Rows[0].Reason)
	}
	before, err := s.previous(r, st)
	if err != nil {
		return nil, err
	}
	figures, err := report.Files(outcome.Result.Name(), []*report.Figure{report.Curve(outcome.Result, before, st.view)}, []report.Format{report.Format(kind)})
	if err != nil {
		return nil, err
	}
	return &reply{body: figures[0].Data, media: mime.TypeByExtension("." + kind), file: figures[0].Path}, nil
}

func unavailable(reason string) error {
	return statusf(http.StatusUnprocessableEntity, "there is no such file: %s", reason)
}
