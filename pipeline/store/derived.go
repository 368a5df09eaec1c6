package store

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/x4eval/x4eval/evaluate"
	"github.com/x4eval/x4eval/exfor"
	"github.com/x4eval/x4eval/exfor/nuclear"
	"github.com/x4eval/x4eval/pipeline/curate"
)

// Derived is all that is worked out from one entry's copies.
type Derived struct {
	Entry        *exfor.Entry
	Digest       []byte
	Measurements []curate.Measurement
}

// Derivation gives the version of the rules that made the derived tables.
func (s session) Derivation() (version string, err error) {
	err = s.row("SELECT version FROM derivation", &version)
	return version, err
}

// Rederive empties the derived tables for a new version of the rules, and lists all entries.
func (w *Writer) Rederive(version string) ([]string, error) {
	if err := w.exec(`DELETE FROM entries; DELETE FROM subentries; DELETE FROM datasets; DELETE FROM faults;
		DELETE FROM measurements; DELETE FROM points; UPDATE derivation SET version = ?`, version); err != nil {
		return nil, err
	}
	return column[string](w.session, "SELECT DISTINCT entry FROM copies")
}

// Digest gives what was stored with an entry: nil if it is unknown. Faulty
// says that part of its text was skipped.
func (w *Writer) Digest(entry string) (digest []byte, faulty bool, err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	err = w.each("SELECT (SELECT digest FROM entries WHERE entry = ?1), EXISTS (SELECT 1 FROM faults WHERE entry = ?1)",
		[]any{entry}, []any{&digest, &faulty}, func() error { return nil })
	return digest, faulty, err
}

// Delete removes all that was derived from an entry. Call it before a second Put.
func (w *Writer) Delete(entry string) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if err := w.flush(); err != nil {
		return err
	}
	const within = " WHERE subentry BETWEEN ?1 || '000' AND ?1 || '999'"
	for _, query := range []string{
		"DELETE FROM points WHERE measurement IN (SELECT id FROM measurements" + within + ")",
		"DELETE FROM measurements" + within,
		"DELETE FROM datasets" + within,
		"DELETE FROM subentries" + within,
		"DELETE FROM entries WHERE entry = ?",
		"DELETE FROM faults WHERE entry = ?",
	} {
		if err := w.change(query, entry); err != nil {
			return err
		}
	}
	return nil
}

// PutFault records a part of an entry that was skipped.
func (w *Writer) PutFault(entry, message string) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.change("INSERT INTO faults VALUES (?, ?)", entry, message)
}

// Put stores what was derived from an entry.
func (w *Writer) Put(d Derived) error {
	rows := make([][]any, len(d.Measurements))
	for i := range d.Measurements {
		var err error
		if rows[i], err = measurementRow(&d.Measurements[i]); err != nil {
			return err
		}
	}
	citation := d.Entry.Citation()

	w.mutex.Lock()
	defer w.mutex.Unlock()
	if err := w.change("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)", d.Entry.ID, d.Digest, d.Entry.Date,
		citation.Year, strings.Join(citation.Authors, authorSeparator), citation.Reference, citation.DOI, citation.Title); err != nil {
		return err
	}
	for _, subentry := range d.Entry.Subentries {
		if err := w.putSubentry(subentry); err != nil {
			return err
		}
	}
	for i, row := range rows {
		id, err := w.insert("INSERT INTO measurements VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row...)
		if m := &d.Measurements[i]; err == nil && m.Reaction.HasProduct() {
			err = w.putPoints(id, m.Points)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A name can't hold a comma, which separates authors in EXFOR too.
const authorSeparator = ", "

func (w *Writer) putSubentry(s *exfor.Subentry) error {
	rows := 0
	if s.Data != nil {
		rows = s.Data.Rows
	}
	if err := w.queue("subentries", s.ID, s.Date, rows); err != nil {
		return err
	}
	for i, dataset := range s.Datasets() {
		if err := w.queue("datasets", s.ID, dataset.Pointer, i, dataset.Code); err != nil {
			return err
		}
	}
	return nil
}

func measurementRow(m *curate.Measurement) ([]any, error) {
	details, err := json.Marshal(m.Details)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.ID(), err)
	}
	r, name := m.Reaction, ""
	if r != (nuclear.Reaction{}) {
		name = r.String()
	}
	var minMeV, maxMeV float64
	for i, p := range m.Points {
		if i == 0 || p.EnergyMeV < minMeV {
			minMeV = p.EnergyMeV
		}
		maxMeV = max(maxMeV, p.EnergyMeV)
	}
	return []any{m.Subentry, m.Pointer, name, string(r.Projectile), r.Target.ZA(), int(r.Target.State), string(r.Channel),
		r.Product.ZA(), int(r.Product.State), string(m.Branch), m.Excluded, len(m.Points), minMeV, maxMeV, string(details), pack(m.Points)}, nil
}

func (w *Writer) putPoints(measurement int64, points []evaluate.Point) error {
	given := func(uncertainty float64) any {
		if uncertainty == 0 {
			return nil
		}
		return uncertainty
	}
	for i, p := range points {
		if err := w.queue("points", measurement, int64(i), p.EnergyMeV, given(p.EnergyUncMeV), p.SigmaMb, given(p.UncMb), given(p.UncCorrMb)); err != nil {
			return err
		}
	}
	return nil
}

const packedPointBytes = 5 * 8

func pack(points []evaluate.Point) []byte {
	packed := make([]byte, 0, len(points)*packedPointBytes)
	for _, p := range points {
		for _, value := range [...]float64{p.EnergyMeV, p.EnergyUncMeV, p.SigmaMb, p.UncMb, p.UncCorrMb} {
			packed = binary.LittleEndian.AppendUint64(packed, math.Float64bits(value))
		}
	}
	return packed
}

func unpack(packed []byte) []evaluate.Point {
	if len(packed) == 0 {
		return nil
	}
	points := make([]evaluate.Point, len(packed)/packedPointBytes)
	for i := range points {
		value := func(j int) float64 {
			return math.Float64frombits(binary.LittleEndian.Uint64(packed[i*packedPointBytes+8*j:]))
		}
		points[i] = evaluate.Point{EnergyMeV: value(0), EnergyUncMeV: value(1), SigmaMb: value(2), UncMb: value(3), UncCorrMb: value(4)}
	}
	return points
}
