package serve

import (
	"net/url"
	"slices"
	"strings"
)

// refit turns the reaction's form into the URL of its next state. The form has
// a tick and an uncertainty for each dataset, where a URL has only what differs
// from the defaults. A curve that changes is kept behind the new one.
func (*server) refit(r *request) (*reply, error) {
	query := url.Values{}
	for name, values := range r.query {
		id, isUnc := strings.CutPrefix(name, "unc.")
		switch value := strings.TrimSpace(values[0]); {
		case isUnc && value != "":
			query.Add("set-unc", id+"="+inPercent(value))
		case !isUnc && name != "offered" && name != "use" && name != "shown":
			query[name] = values
		}
	}
	for _, id := range r.query["offered"] {
		if !slices.Contains(r.query["use"], id) {
			query.Add("exclude", id)
		}
	}
	next, err := parseState(query)
	if err != nil {
		return nil, err
	}
	shown, err := unpack(r.query.Get("shown"))
	if shown != nil && shown.pack() != next.curation.pack() {
		next.before = shown
	}
	return &reply{redirect: next.link("/reaction")}, err
}

// inPercent adds the sign that the column's heading implies: "6/4" is "6%/4%".
func inPercent(text string) string {
	parts := strings.Split(strings.ReplaceAll(text, ",", "."), "/")
	for i, part := range parts {
		parts[i] = strings.TrimSuffix(strings.TrimSpace(part), "%") + "%"
	}
	return strings.Join(parts, "/")
}
