package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/x4eval/x4eval/exfor"
	"github.com/x4eval/x4eval/pipeline/source"
	"github.com/x4eval/x4eval/pipeline/store"
)

// IngestOptions adjust [Ingest]. The zero value is the default.
type IngestOptions struct {
	Force    bool      // let older texts replace newer ones
	Stdin    io.Reader // what the location "-" reads
	Progress Progress
}

// Ingest merges EXFOR from paths and URLs into the database, in one
// transaction. Bad input is no error: it is skipped and listed in the Update's
// Faults. A malformed subentry is skipped alone, and a damaged archive or an
// unfinished tape whole.
func Ingest(ctx context.Context, db *store.DB, locations []string, options IngestOptions) (Update, error) {
	u, err := newUpdater(ctx, db, options.Progress)
	if err != nil {
		return Update{}, err
	}
	defer u.Close()

	for _, location := range locations {
		if err := u.ingest(ctx, location, sourceOptions(db, source.Options{Stdin: options.Stdin})); err != nil {
			return Update{}, err
		}
		u.NextPass()
	}
	if options.Force {
		if err := u.Force(u.firstPass); err != nil {
			return Update{}, err
		}
	}
	if arrived, err := u.Arrived(u.firstPass); err != nil || len(arrived) == 0 && len(locations) > 0 {
		return u.update, err
	}
	if err := u.derive(ctx); err != nil {
		return Update{}, err
	}
	return u.update, u.Commit()
}

// sourceOptions keeps git clones beside the database, and keeps the database out
// of a folder's listing: closing a second descriptor would drop SQLite's locks.
func sourceOptions(db *store.DB, options source.Options) source.Options {
	options.Clones = db.Path() + ".git"
	for _, suffix := range []string{"", "-wal", "-shm", "-journal", ".git"} {
		options.Avoid = append(options.Avoid, db.Path()+suffix)
	}
	return options
}

func (u *updater) ingest(ctx context.Context, location string, options source.Options) error {
	skip := func(fault error) { u.note(func(update *Update) { update.Faults = append(update.Faults, fault) }) }
	src, err := source.Open(ctx, location, options)
	if err != nil {
		skip(err)
		return ctx.Err()
	}
	defer src.Close()

	faults := len(u.update.Faults)
	r := &reading{updater: u, bad: func(file source.File, member string, fault error) error {
		skip(fault)
		return u.Reject(file.Name, member)
	}}
	if err := r.read(ctx, src.Files); err != nil {
		return err
	}
	if r.streams.Load() == 0 && len(u.update.Faults) == faults {
		skip(fmt.Errorf("%s holds no EXFOR; give entry files, a master file, TRANS tapes, or a folder or archive of them", source.Name(location)))
	}
	return nil
}

// A reading stores the copies in the files of one source.
type reading struct {
	*updater
	follows string // the source's name; empty for Ingest
	// bad decides on a file, or one member of it, that can't be used. An error ends the reading.
	bad func(file source.File, member string, fault error) error

	streams, entries atomic.Int64 // of EXFOR, read so far
}

// A storeError is the database's failure, as opposed to the input's.
type storeError struct{ error }

func (r *reading) read(ctx context.Context, files []source.File) error {
	return inParallel(ctx, files, func(ctx context.Context, file source.File) error {
		err := file.Walk(ctx, func(member source.Member) error { return r.member(ctx, file, member) })
		if failure, ok := errors.AsType[storeError](err); ok || err == nil || ctx.Err() != nil {
			return cmp.Or(failure.error, ctx.Err())
		}
		return r.bad(file, "", err)
	})
}

func (r *reading) member(ctx context.Context, file source.File, member source.Member) error {
	scanner := exfor.NewScanner(member, member.Name)
	for ctx.Err() == nil {
		raw, err := scanner.Next()
		if err == nil && raw.Truncated && r.follows != "" {
			err = &exfor.ParseError{File: raw.File, Line: raw.Line, Err: fmt.Errorf("%w: entry %s has no ENDENTRY", exfor.ErrTruncated, raw.ID)}
		}
		switch {
		case err == nil:
			if err := r.Add(r.follows, file.Name, raw); err != nil {
				return storeError{err}
			}
			r.progress.report("reading entries", int(r.entries.Add(1)), 0)
		case errors.Is(err, io.EOF):
			r.streams.Add(1)
			return nil
		case errors.Is(err, exfor.ErrNotEXFOR) && !member.Expected:
			r.note(func(update *Update) { update.Strays++ })
			return nil
		case errors.Is(err, exfor.ErrNotEXFOR), errors.Is(err, exfor.ErrTruncated), errors.Is(err, exfor.ErrLimit), errors.Is(err, exfor.ErrSyntax):
			if err := r.bad(file, member.Name, fmt.Errorf("%w; nothing was taken from this file", err)); err != nil {
				return storeError{err}
			}
			return nil
		default:
			return fmt.Errorf("%w; %s can't be read to its end, so nothing was taken from it", err, file.Name)
		}
	}
	return ctx.Err()
}

// compareFaults orders faults by their place, whichever worker met them first.
func compareFaults(a, b error) int {
	place := func(fault error) (string, int) {
		if parse, ok := errors.AsType[*exfor.ParseError](fault); ok {
			return parse.File, parse.Line
		}
		return fault.Error(), 0
	}
	fileA, lineA := place(a)
	fileB, lineB := place(b)
	return cmp.Or(cmp.Compare(fileA, fileB), cmp.Compare(lineA, lineB))
}
