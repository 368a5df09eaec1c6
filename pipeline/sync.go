package pipeline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/x4eval/x4eval/pipeline/source"
	"github.com/x4eval/x4eval/pipeline/store"
)

// SyncOptions name the source that the database follows.
type SyncOptions struct {
	Source      string // a git repository, an archive's URL, or a local folder or file
	Pin         string // a git tag, branch or commit; empty for the newest
	AllowShrink bool   // follow a source that has suddenly lost many entries
}

// ErrShrunk refuses a source that has lost too much to be believed.
var ErrShrunk = errors.New("the source has shrunk")

// sync makes the source's copies mirror it, and reads only the files whose
// stamps have changed. Unlike ingest it fails on any file that it can't read
// whole, since what is missing would count as deleted. It leaves out the folder at avoid.
func (u *updater) sync(ctx context.Context, db *store.DB, options SyncOptions, avoid string) error {
	name := source.Name(options.Source)
	stamps, err := u.Stamps(name)
	if err != nil {
		return err
	}
	before, err := u.Held()
	if err != nil {
		return err
	}
	src, err := source.Open(ctx, options.Source, sourceOptions(db, source.Options{Pin: options.Pin, Stamps: stamps, Avoid: []string{avoid}}))
	if err != nil {
		return err
	}
	defer src.Close()

	var changed []source.File
	for _, file := range src.Files {
		if file.Stamp == "" || file.Stamp != stamps[file.Name] {
			changed = append(changed, file)
		}
		delete(stamps, file.Name)
	}
	r := &reading{updater: u, follows: name, bad: func(_ source.File, _ string, fault error) error { return fault }}
	if err := r.read(ctx, changed); err != nil {
		return err
	}
	for _, file := range changed {
		if err := u.touch(u.Restamp(name, file.Name, file.Stamp)); err != nil {
			return err
		}
	}
	for _, gone := range slices.Sorted(maps.Keys(stamps)) {
		if err := u.touch(u.ForgetFile(name, gone)); err != nil {
			return err
		}
	}

	// An older version is smaller, and a pin asks for just that.
	if err := u.settle(name, before, options.AllowShrink || options.Pin != ""); err != nil {
		return err
	}
	if err := errors.Join(u.touch(u.Adopt(name)), u.SetVersion(name, src.Version)); err != nil {
		return err
	}
	if err := u.derive(ctx); err != nil {
		return err
	}
	held, err := u.Held()
	u.update.Unchanged = max(0, len(held[name])-u.update.New-u.update.Changed)
	return err
}

func (u *updater) touch(entries []string, err error) error {
	u.touched = append(u.touched, entries...)
	return err
}

// settle compares what a source now holds with what all sources held before.
// A source that holds most of another's entries is that library in a new
// place, and replaces it. Any other source's entries are left alone.
func (u *updater) settle(name string, before map[string][]string, allowShrink bool) error {
	held, err := u.Held()
	if err != nil {
		return err
	}
	now := map[string]bool{}
	for _, entry := range held[name] {
		now[entry] = true
	}
	if len(now) == 0 {
		return fmt.Errorf("%s holds no EXFOR entries", name)
	}
	for _, earlier := range slices.Sorted(maps.Keys(before)) {
		had := len(before[earlier])
		lost := slices.DeleteFunc(before[earlier], func(entry string) bool { return now[entry] })
		if earlier != name && 2*len(lost) >= had {
			continue
		}
		if tooMany(len(lost), had) && !allowShrink {
			return fmt.Errorf("%w: %s lacks %d of the %d entries that were there before, such as %s", ErrShrunk, name, len(lost), had, slices.Min(lost))
		}
		if earlier != name {
			if err := u.touch(u.ForgetSource(earlier)); err != nil {
				return err
			}
		}
	}
	return nil
}

// tooMany tells a broken copy from deletions. EXFOR keeps the first subentry
// even of a withdrawn entry, so a real update loses next to none.
func tooMany(lost, had int) bool { return lost > 100 || lost > 1 && 4*lost > had }
