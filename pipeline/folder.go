package pipeline

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/x4eval/x4eval/export"
)

// The ledger lists the files that x4eval wrote in a folder, one "SHA-256 path" to a line.
const (
	ledgerName   = ".x4eval-files"
	ledgerHeader = "x4eval files, format 1"
)

// A Folder is the user's --out. Each file appears whole or not at all, and no
// file is deleted or overwritten unless it is ours and unchanged. Write is safe
// for concurrent use.
type Folder struct {
	dir  string
	warn func(message string)

	mutex   sync.Mutex
	sums    map[string]string // of all that is ours, by path
	written map[string]bool   // by this command
}

// OpenFolder makes the folder if need be.
func OpenFolder(dir string, warn func(message string)) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	f := &Folder{dir: dir, warn: warn, sums: map[string]string{}, written: map[string]bool{}}
	text, err := os.ReadFile(f.path(ledgerName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	header, entries, _ := strings.Cut(string(text), "\n")
	if len(text) > 0 && header != ledgerHeader {
		return nil, fmt.Errorf("%s is damaged, or from a newer x4eval: choose another --out", f.path(ledgerName))
	}
	for entry := range strings.Lines(entries) {
		if sum, name, ok := strings.Cut(strings.TrimSuffix(entry, "\n"), " "); ok && filepath.IsLocal(name) {
			f.sums[name] = sum
		}
	}
	return f, f.saveLedger()
}

func (f *Folder) path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

func checksum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// Write puts files in place. Anybody else's file of the same name is renamed first.
func (f *Folder) Write(files ...export.File) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	// Each file is entered at once, so that an interrupted command leaves none that looks like the user's.
	ledger, err := os.OpenFile(f.path(ledgerName), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer ledger.Close()
	for _, file := range files {
		path, sum := f.path(file.Path), checksum(file.Data)
		old, err := os.ReadFile(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			err = os.MkdirAll(filepath.Dir(path), 0o755)
		case err == nil && checksum(old) != f.sums[file.Path] && checksum(old) != sum:
			err = f.setAside(path)
		}
		if err != nil {
			return err
		}
		if err := replaceFile(path, file.Data); err != nil {
			return err
		}
		f.sums[file.Path], f.written[file.Path] = sum, true
		if _, err := fmt.Fprintln(ledger, sum, file.Path); err != nil {
			return err
		}
	}
	return nil
}

func (f *Folder) setAside(path string) error {
	for n := 1; ; n++ {
		kept := fmt.Sprintf("%s.~%d~", path, n)
		if _, err := os.Lstat(kept); err != nil {
			f.warn(fmt.Sprintf("%s is not as x4eval wrote it, and is kept as %s", path, filepath.Base(kept)))
			return os.Rename(path, kept)
		}
	}
}

func replaceFile(path string, data []byte) error {
	temporary := filepath.Join(filepath.Dir(path), fmt.Sprintf(".x4eval-%d.tmp", os.Getpid()))
	err := os.WriteFile(temporary, data, 0o644)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		os.Remove(temporary)
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

// Finish removes what an earlier command wrote and this one has superseded,
// and warns of the rest. An old tape beside a material's new ones could hold a curve twice.
func (f *Folder) Finish(superseded func(path string) bool) error {
	earlier := 0
	for name, sum := range f.sums {
		if f.written[name] {
			continue
		}
		switch old, err := os.ReadFile(f.path(name)); {
		case err != nil || checksum(old) != sum:
			delete(f.sums, name)
		case !superseded(name):
			earlier++
		default:
			if err := os.Remove(f.path(name)); err != nil {
				return err
			}
			delete(f.sums, name)
		}
	}
	if earlier > 0 {
		f.warn(fmt.Sprintf("%s still holds %d files of an earlier command", f.dir, earlier))
	}
	return f.saveLedger()
}

func (f *Folder) saveLedger() error {
	text := []byte(ledgerHeader + "\n")
	for _, name := range slices.Sorted(maps.Keys(f.sums)) {
		text = fmt.Appendln(text, f.sums[name], name)
	}
	return replaceFile(f.path(ledgerName), text)
}
