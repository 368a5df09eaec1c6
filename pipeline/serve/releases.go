package serve

import (
	"encoding/json"
	"errors"
	"html/template"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/x4eval/x4eval/exfor/nuclear"
	"github.com/x4eval/x4eval/export"
	"github.com/x4eval/x4eval/export/report"
	"github.com/x4eval/x4eval/pipeline/release"
)

// library looks at the folder anew, since a nightly run may have changed it. It names the releases, newest first.
func (s *server) library() (*release.Library, []string, error) {
	if s.Library == "" {
		return nil, nil, notFoundf("there is no library here: start the server with --library DIR")
	}
	library, err := release.Look(s.Library)
	if err != nil {
		return nil, nil, err
	}
	names, err := library.Names()
	if library.Held != nil {
		names = append(names, "held")
	}
	slices.Reverse(names)
	return library, names, err
}

func (s *server) releases(r *request) (*reply, error) {
	if err := r.only(); err != nil {
		return nil, err
	}
	library, names, err := s.library()
	if err != nil {
		return nil, err
	}
	current := ""
	if library.Current != nil {
		current = library.Current.Name
	}
	return s.page("releases", "Releases", map[string]any{"Names": names, "Current": current})
}

// openRelease gives nil for a release that is not, or no longer, in the library.
func (s *server) openRelease(name string) (*release.Release, error) {
	library, names, err := s.library()
	if err != nil || !slices.Contains(names, name) {
		return nil, err
	}
	return library.Release(name)
}

// changes gives the release that the path names, and what `run` found changed in it.
func (s *server) changes(r *request) (*release.Release, *release.Changes, error) {
	found, err := s.openRelease(r.PathValue("name"))
	if err != nil {
		return nil, nil, err
	}
	if found == nil {
		return nil, nil, notFoundf("there is no release %q", r.PathValue("name"))
	}
	text, err := os.ReadFile(filepath.Join(found.Dir, release.ChangesJSONFile))
	if err != nil {
		return nil, nil, err
	}
	changes := new(release.Changes)
	return found, changes, json.Unmarshal(text, changes)
}

func (s *server) release(r *request) (*reply, error) {
	if err := r.only(); err != nil {
		return nil, err
	}
	_, changes, err := s.changes(r)
	if err != nil {
		return nil, err
	}
	return s.page("release", "Release "+changes.To.Name, map[string]any{"Path": r.URL.Path, "Changes": changes})
}

// change shows one evaluation as two releases published it.
func (s *server) change(r *request) (*reply, error) {
	if err := r.only("of"); err != nil {
		return nil, err
	}
	after, changes, err := s.changes(r)
	if err != nil {
		return nil, err
	}
	all := slices.Concat(changes.Changed, changes.New, changes.Withdrawn)
	i := slices.IndexFunc(all, func(c release.Change) bool { return c.Title() == r.query.Get("of") })
	if i < 0 {
		return nil, notFoundf("%q didn't change in this release", r.query.Get("of"))
	}
	change := all[i]
	reaction, err := nuclear.ParseReaction(change.Reaction)
	if err != nil {
		return nil, err
	}
	before, err := s.openRelease(changes.From.Name)
	if err != nil {
		return nil, err
	}
	old, oldErr := published(before, change.Before)
	now, nowErr := published(after, change.After)
	if err := errors.Join(oldErr, nowErr); err != nil {
		return nil, err
	}
	var figure template.HTML
	if old.At != nil || now.At != nil {
		if figure, err = report.Change(reaction, old, now, viewFor(r, report.View{})).HTML(); err != nil {
			return nil, err
		}
	}
	return s.page("change", change.Title(), map[string]any{
		"Release": r.PathValue("name"), "Changes": changes, "Change": change, "Reaction": reaction, "Figure": figure,
		"Pruned": old.At == nil && change.Before != nil && change.Before.Status == export.Evaluated,
	})
}

// published gives a curve as a release has it. It is zero where there is none, or no such release any more.
func published(r *release.Release, row *export.IndexRow) (report.Published, error) {
	if r == nil || row == nil || row.Status != export.Evaluated {
		return report.Published{}, nil
	}
	curve, err := r.Curve(row.Table)
	if errors.Is(err, fs.ErrNotExist) {
		return report.Published{}, nil
	}
	return report.Published{Name: r.Name, Row: *row, At: curve.At}, err
}

// titleHTML sets an evaluation's title, which is a reaction's name and perhaps its yield.
func titleHTML(title string) (template.HTML, error) {
	name, yield, _ := strings.Cut(title, " ")
	reaction, err := nuclear.ParseReaction(name)
	return report.ReactionHTML(reaction) + template.HTML(" "+template.HTMLEscapeString(yield)), err
}
