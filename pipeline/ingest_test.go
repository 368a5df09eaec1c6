package pipeline_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"

	"github.com/x4eval/x4eval/exfor/realdata"
	"github.com/x4eval/x4eval/pipeline"
	"github.com/x4eval/x4eval/pipeline/curate"
	"github.com/x4eval/x4eval/pipeline/store"
)

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func emptyDB(t testing.TB) *store.DB {
	db, err := store.Create(filepath.Join(t.TempDir(), "exfor.db"))
	noError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

// ingestTexts ingests each text in a command of its own, and gives the last update.
func ingestTexts(t *testing.T, db *store.DB, force bool, texts ...string) (update pipeline.Update) {
	t.Helper()
	for _, text := range texts {
		var err error
		update, err = pipeline.Ingest(t.Context(), db, []string{"-"}, pipeline.IngestOptions{Stdin: strings.NewReader(text), Force: force})
		noError(t, err)
	}
	return update
}

// inventedEntry gives an entry of area Z. Each of its subentries, numbered from
// 002, is "VALUE" for natNi(p,x)7Be at 500, 1000 and 2000 MeV, "-" for a
// deletion, or "" to leave it out. The uncertainty, in percent, is in 001.
func inventedEntry(id string, date int, uncertainty string, subentries ...string) string {
	text := fmt.Sprintf("ENTRY      %11s%11d\nSUBENT     %8s001%11[2]d\nBIB\nAUTHOR     (Invented-%[1]s)\nENDBIB\n", id, date, id) +
		"COMMON               1          3\nERR-T\nPER-CENT\n" + uncertainty + "\nENDCOMMON\nENDSUBENT\n"
	for i, value := range subentries {
		head := fmt.Sprintf("%8s%03d%11d\n", id, i+2, date)
		switch value {
		case "":
		case "-":
			text += "NOSUBENT   " + head
		default:
			text += "SUBENT     " + head + "BIB\nREACTION   (28-NI-0(P,X)4-BE-7,,SIG)\nENDBIB\nNOCOMMON\nDATA                 2          3\n" +
				fmt.Sprintf("EN         DATA\nMEV        MB\n500.       %s\n1000.      %[1]s\n2000.      %[1]s\nENDDATA\nENDSUBENT\n", value)
		}
	}
	return text + "ENDENTRY\n"
}

func onTape(entries string) string {
	return "TRANS             Z001   20230101\n" + entries + "ENDTRANS\n"
}

// holdings gives "SUBENTRY=MB±MB" for each measurement in the database.
func holdings(t *testing.T, db *store.DB) string {
	t.Helper()
	snapshot, err := pipeline.Snapshot(t.Context(), db, nil)
	noError(t, err)
	defer snapshot.Close()
	measurements, err := snapshot.Measurements(store.Filter{})
	noError(t, err)
	var all []string
	for _, m := range measurements {
		if len(m.Points) == 0 {
			all = append(all, m.Subentry+" excluded")
		} else {
			all = append(all, fmt.Sprintf("%s=%g±%.3g", m.Subentry, m.Points[0].SigmaMb, m.Points[0].UncMb))
		}
	}
	return strings.Join(all, " ")
}

func TestMerging(t *testing.T) {
	entry := func(year int, uncertainty string, subentries ...string) string {
		return inventedEntry("Z0001", 10000*year+101, uncertainty, subentries...)
	}
	base := entry(2000, "10.", "10.", "20.")
	const asBase = "Z0001002=10±1 Z0001003=20±2"
	tape2001, tape2002 := onTape(entry(2001, "10.", "11.", "21.")), onTape(entry(2002, "10.", "", "22."))
	for _, c := range []struct {
		name          string
		texts         []string
		force         bool
		want          string
		faults, older int
	}{
		{name: "a tape replaces by subentry", texts: []string{base, tape2002}, want: "Z0001002=10±1 Z0001003=22±2.2"},
		{name: "NOSUBENT deletes", texts: []string{base, onTape(entry(2001, "10.", "-"))}, want: "Z0001003=20±2"},
		{name: "NOENTRY deletes all", texts: []string{base, onTape("NOENTRY          Z0001   20010101\n")}},
		{name: "a new 001 reaches every subentry", texts: []string{base, onTape(entry(2001, "50."))}, want: "Z0001002=10±5 Z0001003=20±10"},
		{name: "an entry file is the whole entry", texts: []string{base, entry(2001, "10.", "11.")}, want: "Z0001002=11±1.1"},
		{name: "tapes out of order", texts: []string{base, tape2002, tape2001}, want: "Z0001002=11±1.1 Z0001003=22±2.2", older: 1},
		{name: "a deletion outlasts an older text", texts: []string{onTape(entry(2001, "10.", "-")), base}, want: "Z0001003=20±2", older: 1},
		{name: "an older text loses", texts: []string{base, entry(1999, "10.", "9.")}, want: asBase, older: 1},
		{name: "unless it is forced", texts: []string{base, entry(1999, "10.", "9.")}, force: true, want: "Z0001002=9±0.9"},
		{name: "of one date, the last wins", texts: []string{base, entry(2000, "10.", "9."), base}, want: asBase},
		{name: "no ENDTRANS", texts: []string{base, strings.TrimSuffix(tape2002, "ENDTRANS\n")}, want: asBase, faults: 1},
		{name: "a malformed subentry keeps its old text", texts: []string{base, entry(2001, "10.", "1l.", "21.")},
			want: "Z0001002=10±1 Z0001003=21±2.1", faults: 1},
		{name: "a malformed 001 keeps the old entry", texts: []string{base, entry(2001, "l0.", "11.")}, want: asBase, faults: 1},
		{name: "without a 001 nothing is used", texts: []string{entry(2001, "l0.", "11.")}, want: "Z0001002 excluded", faults: 1},
		{name: "a fault is reported each time", texts: []string{entry(2001, "10.", "x"), entry(2001, "10.", "x")}, faults: 1},
		{name: "until it is mended", texts: []string{entry(2000, "10.", "x"), base}, want: asBase},
	} {
		t.Run(c.name, func(t *testing.T) {
			db := emptyDB(t)
			update := ingestTexts(t, db, c.force, c.texts...)
			if got := holdings(t, db); got != c.want || len(update.Faults) != c.faults || update.Older != c.older {
				t.Errorf("got %q with faults %v and %d older; want %q", got, update.Faults, update.Older, c.want)
			}
		})
	}
}

func TestARejectedTapeLeavesNoTrace(t *testing.T) {
	dir, db := t.TempDir(), emptyDB(t)
	cut := onTape(inventedEntry("Z0001", 20020101, "10.", "9.") + inventedEntry("Z0002", 20020101, "10.", "9."))
	paths := []string{filepath.Join(dir, "cut"), filepath.Join(dir, "good")}
	noError(t, os.WriteFile(paths[0], []byte(strings.TrimSuffix(cut, "ENDTRANS\n")), 0o666))
	noError(t, os.WriteFile(paths[1], []byte(inventedEntry("Z0001", 20000101, "10.", "10.")), 0o666))
	update, err := pipeline.Ingest(t.Context(), db, paths, pipeline.IngestOptions{})
	noError(t, err)
	if got := holdings(t, db); got != "Z0001002=10±1" || update.New != 1 || len(update.Faults) != 1 {
		t.Errorf("got %q after %+v", got, update)
	}
	if update, err = pipeline.Ingest(t.Context(), db, paths[:1], pipeline.IngestOptions{}); err != nil || update.Unchanged > 0 {
		t.Errorf("the tape alone gives %+v, error %v", update, err)
	}
}

func TestOtherRulesDeriveAgain(t *testing.T) {
	db := emptyDB(t)
	ingestTexts(t, db, false, inventedEntry("Z0001", 20000101, "10.", "10."), onTape(inventedEntry("Z0001", 20010101, "20.")))
	w, err := db.Write(t.Context())
	noError(t, err)
	_, err = w.Rederive("older rules")
	noError(t, errors.Join(err, w.Commit(), w.Close()))
	if got := holdings(t, db); got != "Z0001002=10±2" {
		t.Errorf("got %q", got)
	}

	// Deriving again is no news about the entries.
	raw, err := sql.Open("sqlite3", db.Path())
	noError(t, err)
	_, err = raw.Exec("UPDATE derivation SET version = 'older rules'")
	noError(t, errors.Join(err, raw.Close()))
	if update := ingestTexts(t, db, false, inventedEntry("Z0002", 20000101, "10.", "5.")); update.String() != (pipeline.Update{New: 1}).String() {
		t.Errorf("got %v", update)
	}
}

func packed(t *testing.T, pack func(io.Writer) error) string {
	var b bytes.Buffer
	noError(t, pack(&b))
	return b.String()
}

func TestEveryFormGivesTheSameSelections(t *testing.T) {
	paths, err := filepath.Glob("../testdata/sample/*.x4")
	noError(t, err)
	var master string
	entries, windows := fstest.MapFS{}, fstest.MapFS{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		noError(t, err)
		text = bytes.ReplaceAll(text, []byte("Invented-A"), []byte("Invented-Ä"))
		master += string(text)
		entries["exforall/Z00/"+filepath.Base(path)] = &fstest.MapFile{Data: text}
		windows[strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".x4")+".TXT"] = &fstest.MapFile{
			Data: []byte("\uFEFF" + strings.ReplaceAll(string(text), "\n", "\r\n"))}
	}
	entries["LICENSE"] = &fstest.MapFile{Data: []byte("Invented.\n")}
	entries["trans.9000"] = &fstest.MapFile{Data: []byte(onTape("DICTION          90001\nENTRY      Z0001\nENDDICTION           1\n"))}
	var wide string
	for line := range strings.Lines(onTape(master)) {
		wide += fmt.Sprintf("%-66sZ000100100001C\n", strings.TrimSuffix(line, "\n"))
	}

	tarred := packed(t, func(w io.Writer) error { a := tar.NewWriter(w); return errors.Join(a.AddFS(entries), a.Close()) })
	zipped := packed(t, func(w io.Writer) error { a := zip.NewWriter(w); return errors.Join(a.AddFS(entries), a.Close()) })
	compressed := func(text string, compressor func(io.Writer) io.WriteCloser) string {
		return packed(t, func(w io.Writer) error {
			c := compressor(w)
			_, err := io.WriteString(c, text)
			return errors.Join(err, c.Close())
		})
	}
	gz := func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) }
	zst := func(w io.Writer) io.WriteCloser { z, _ := zstd.NewWriter(w); return z }

	selections := func(location, stdin string) []*curate.Selection {
		db := emptyDB(t)
		update, err := pipeline.Ingest(t.Context(), db, []string{location}, pipeline.IngestOptions{Stdin: strings.NewReader(stdin)})
		noError(t, errors.Join(append(update.Faults, err)...))
		found, err := pipeline.Select(t.Context(), snapshotOf(t, db), queryOf(t, "*"))
		noError(t, err)
		return found
	}
	folder := func(files fs.FS) string {
		dir := t.TempDir()
		noError(t, os.CopyFS(dir, files))
		return dir
	}
	want := selections(folder(entries), "")
	if len(want) < 10 {
		t.Fatalf("only %d selections", len(want))
	}
	same := func(form string, got []*curate.Selection) {
		if diff := cmp.Diff(want, got, cmp.Exporter(func(reflect.Type) bool { return true })); diff != "" {
			t.Errorf("%s: %s", form, diff)
		}
	}
	same("text files from Windows", selections(folder(windows), ""))
	for form, text := range map[string]string{
		"master file":      "LIB                  1   20230101\n" + master + "ENDLIB\n",
		"retrieval":        "REQUEST           1234   20230101\n" + master + "ENDREQUEST          20\n",
		"80-column tape":   wide,
		"ISO-8859-1":       strings.ReplaceAll(wide, "Ä", "\xc4"),
		"six-digit dates":  strings.NewReplacer("   199", "     9", "   200", "     0", "   201", "     1").Replace(master),
		"gzip":             compressed(master, gz),
		"zstd":             compressed(master, zst),
		"zip":              zipped,
		"tar":              tarred,
		"tar in gzip":      compressed(tarred, gz),
		"tar in zstd":      compressed(tarred, zst),
		"each entry twice": master + master,
	} {
		same(form+" on stdin", selections("-", text))
		same(form, selections(filepath.Join(folder(fstest.MapFS{"file": {Data: []byte(text)}}), "file"), ""))
	}
}

// The tapes are of 2023, so the library already has all that they bring.
func TestRealTapes(t *testing.T) {
	tapes, db := realdata.Shared(t, "exfor", "trans"), emptyDB(t)
	update, err := pipeline.Ingest(t.Context(), db, []string{tapes}, pipeline.IngestOptions{})
	noError(t, errors.Join(append(update.Faults, err)...))
	entry, err := pipeline.LoadEntry(snapshotOf(t, db), "20164")
	noError(t, err)
	if _, found := entry.Text("20164041"); found || len(entry.Deleted) == 0 || update.New < 50 {
		t.Errorf("%d entries; 20164 has deleted %v", update.New, entry.Deleted)
	}

	current, fresh := realdata.Entry(t, "20164"), emptyDB(t)
	_, err = pipeline.Ingest(t.Context(), fresh, []string{current}, pipeline.IngestOptions{})
	noError(t, err)
	_, err = pipeline.Ingest(t.Context(), db, []string{current, tapes}, pipeline.IngestOptions{})
	noError(t, err)
	if want := holdings(t, fresh); want == "" || !strings.Contains(holdings(t, db), want) {
		t.Errorf("the tapes changed entry 20164 from %s", want)
	}
}

func BenchmarkIngestLibrary(b *testing.B) {
	library := realdata.EXFOR(b)
	for b.Loop() {
		_, err := pipeline.Ingest(b.Context(), emptyDB(b), []string{library}, pipeline.IngestOptions{})
		noError(b, err)
	}
}
