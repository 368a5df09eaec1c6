package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/x4eval/x4eval/exfor"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write commits one change to the database at a path, and closes it.
func write(t *testing.T, path string, change func(*Writer) error) error {
	db, err := Create(path)
	check(t, err)
	defer db.Close()
	w, err := db.Write(t.Context())
	if err != nil {
		return err
	}
	defer w.Close()
	return errors.Join(change(w), w.Commit())
}

func add(id string) func(*Writer) error {
	return func(w *Writer) error {
		_, _, err := w.Add("", "file", exfor.Raw{ID: id, Text: "ENTRY " + id})
		return err
	}
}

func snapshot(t *testing.T, path string) (*Snapshot, error) {
	db, err := Open(path)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { db.Close() })
	s, err := db.Snapshot()
	if err == nil {
		t.Cleanup(func() { s.Close() })
	}
	return s, err
}

func has(t *testing.T, s *Snapshot, entry string) bool {
	copies, err := s.Copies(entry)
	check(t, err)
	return len(copies) > 0
}

func TestASnapshotIgnoresLaterCommits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "odd ?#%name.db")
	check(t, write(t, path, add("Z0001")))
	before, err := snapshot(t, path)
	check(t, err)
	check(t, write(t, path, add("Z0002")))
	after, err := snapshot(t, path)
	check(t, err)
	if !has(t, before, "Z0001") || has(t, before, "Z0002") || !has(t, after, "Z0002") {
		t.Error("a snapshot doesn't show the database as it stood")
	}
}

func TestFilesThatAreNotOursStayUntouched(t *testing.T) {
	for statement, message := range map[string]string{
		"PRAGMA user_version = 99":  "newer x4eval",
		"PRAGMA application_id = 7": "another program's database",
		"":                          "is not a database",
	} {
		path := filepath.Join(t.TempDir(), "exfor.db")
		if statement == "" {
			check(t, os.WriteFile(path, []byte(strings.Repeat("my notes\n", 99)), 0o666))
		} else {
			check(t, write(t, path, func(w *Writer) error { return w.exec(statement) }))
		}
		before, _ := os.ReadFile(path)
		_, readErr := snapshot(t, path)
		for _, err := range []error{readErr, write(t, path, add("Z0001"))} {
			if err == nil || !strings.Contains(err.Error(), message) {
				t.Errorf("got %v, want %q", err, message)
			}
		}
		if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
			t.Errorf("%s: the file changed", message)
		}
	}
}

func TestMigrationKeepsTheData(t *testing.T) {
	path := filepath.Join(t.TempDir(), "exfor.db")
	check(t, write(t, path, add("Z0001")))
	released := migrations
	defer func() { migrations = released }()

	migrations = slices.Concat(released, []string{"CREATE TABLE later (x); nonsense"})
	if err := write(t, path, add("Z0002")); err == nil {
		t.Fatal("a broken migration went through")
	}
	migrations[len(released)] = "CREATE TABLE later (x)"
	if _, err := snapshot(t, path); !errors.Is(err, ErrOutdated) {
		t.Fatalf("got %v, want %v", err, ErrOutdated)
	}
	check(t, write(t, path, func(w *Writer) error { return w.exec("INSERT INTO later VALUES (1)") }))
	s, err := snapshot(t, path)
	check(t, err)
	if !has(t, s, "Z0001") {
		t.Error("the entry is lost")
	}
}

// Rows are inserted after the call that sent them has returned, so their failure must reach the commit.
func TestAFailedInsertStopsTheCommit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "exfor.db")
	check(t, write(t, path, add("Z0001")))
	twice := Derived{Entry: &exfor.Entry{ID: "Z0002"}, Digest: []byte("digest")}
	if err := write(t, path, func(w *Writer) error {
		check(t, errors.Join(add("Z0002")(w), w.Put(twice), w.Put(twice)))
		_, _ = w.Copies("Z0002") // meets the failure first
		return nil
	}); err == nil || !strings.Contains(err.Error(), "UNIQUE") {
		t.Errorf("got %v", err)
	}
	s, err := snapshot(t, path)
	check(t, err)
	if has(t, s, "Z0002") {
		t.Error("part of the transaction was stored")
	}
}
