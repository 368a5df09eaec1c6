package store

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/klauspost/compress/s2"

	"github.com/x4eval/x4eval/exfor"
)

// A Copy is one text of an entry, as one file delivered it. An entry is what
// its copies give when they are merged.
type Copy struct {
	ID      int64
	Source  string // the source that `run` follows; empty if the copy was ingested
	Date    int    // its rank in the merge: its own date, unless it was forced
	Arrival int    // the pass that first brought it
	Pass    int    // the pass that last did
	SHA256  [sha256.Size]byte

	raw    exfor.Raw // without its text
	packed []byte
}

// Partial says that the copy may lack subentries which still exist.
func (c Copy) Partial() bool { return c.raw.Partial }

// Place gives the file and line where the copy was read.
func (c Copy) Place() (file string, line int) { return c.raw.File, c.raw.Line }

// Raw unpacks the text.
func (c Copy) Raw() (exfor.Raw, error) {
	text, err := s2.Decode(nil, c.packed)
	if err != nil {
		return exfor.Raw{}, fmt.Errorf("the stored text of entry %s is damaged: %w", c.raw.ID, err)
	}
	c.raw.Text = string(text)
	return c.raw, nil
}

// Add stores a copy that was read from a file of a source. Where the file is an
// archive, raw.File goes on with the member's path.
func (w *Writer) Add(source, file string, raw exfor.Raw) error {
	text, err := w.addText([]byte(raw.Text))
	if err != nil {
		return err
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	// A text that a followed source merely repeats is no newer than it was.
	return w.change(`INSERT INTO copies (entry, text, partial, date, arrival, pass, source, file, member, line)
		VALUES (?1, ?2, ?3, ?4,
			coalesce((SELECT min(arrival) FROM copies INDEXED BY copies_by_entry WHERE entry = ?1 AND text = ?2 AND source != '' AND ?6 != ''), ?5),
			?5, ?6, ?7, ?8, ?9)`,
		raw.ID, text, raw.Partial, raw.Date(), w.pass, source, file, strings.TrimPrefix(raw.File, file), raw.Line)
}

// addText gives the ID of a text, which it packs and stores if it is new.
func (w *Writer) addText(text []byte) (id int64, err error) {
	sum := sha256.Sum256(text)
	find := func() error {
		return w.each("SELECT id FROM texts WHERE sha256 = ?", []any{sum[:]}, []any{&id}, func() error { return nil })
	}
	w.mutex.Lock()
	err = find()
	w.mutex.Unlock()
	if err != nil || id != 0 {
		return id, err
	}

	packed := s2.Encode(nil, text)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if err := find(); err != nil || id != 0 {
		return id, err
	}
	return w.insert("INSERT INTO texts (sha256, s2) VALUES (?, ?)", sum[:], packed)
}

// Pass numbers the copies that are being added. It grows with each Writer.
func (w *Writer) Pass() int { return w.pass }

// NextPass ranks the copies that follow above those so far, where their dates are equal.
func (w *Writer) NextPass() { w.pass++ }

// Reject takes back what this pass ingested from a file, or with a member's
// full name, from that member alone.
func (w *Writer) Reject(file, member string) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.orphans = true
	return w.change("DELETE FROM copies WHERE source = '' AND file = ?1 AND pass = ?2 AND ?3 IN ('', file || member)", file, w.pass, member)
}

// Force ranks the copies from a pass onward above all earlier ones, whatever their dates.
func (w *Writer) Force(firstPass int) error {
	return w.exec(`UPDATE copies SET date = max(date, coalesce(
		(SELECT max(date) FROM copies AS old WHERE old.entry = copies.entry AND old.pass < ?1), 0)) WHERE pass >= ?1`, firstPass)
}

// Drop deletes a copy that others have replaced.
func (w *Writer) Drop(c Copy) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.orphans = true
	return w.change("DELETE FROM copies WHERE id = ?", c.ID)
}

// Arrived lists the entries that got a copy from a pass onward.
func (w *Writer) Arrived(firstPass int) ([]string, error) {
	return column[string](w.session, "SELECT DISTINCT entry FROM copies WHERE pass >= ?", firstPass)
}

// Copies gives the copies of an entry, in no order.
func (w *Writer) Copies(entry string) ([]Copy, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return copies(w.each, entry)
}

// Copies gives the copies of an entry, in no order.
func (s *Snapshot) Copies(entry string) ([]Copy, error) { return copies(s.each, entry) }

func copies(each func(string, []any, []any, func() error) error, entry string) (all []Copy, err error) {
	c := Copy{raw: exfor.Raw{ID: entry}}
	var sum []byte
	err = each(`SELECT copies.id, source, date, arrival, pass, sha256, partial, file || member, line, s2
		FROM copies JOIN texts ON texts.id = text WHERE entry = ?`, []any{entry},
		[]any{&c.ID, &c.Source, &c.Date, &c.Arrival, &c.Pass, &sum, &c.raw.Partial, &c.raw.File, &c.raw.Line, &c.packed},
		func() error {
			copy(c.SHA256[:], sum)
			all = append(all, c)
			return nil
		})
	return all, err
}
