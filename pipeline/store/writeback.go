package store

import (
	"context"
	"os"
	"time"

	"golang.org/x/sync/errgroup"
)

// writeBack sends the file to the disk, again and again until it is stopped, so
// that the commit of a first ingest needn't wait for all of it.
func (db *DB) writeBack() (stop func() error) {
	ctx, cancel := context.WithCancel(background)
	var group errgroup.Group
	group.Go(func() error {
		for ticks := time.Tick(200 * time.Millisecond); ; {
			select {
			case <-ctx.Done():
				return nil
			case <-ticks:
				if err := db.sync(); err != nil {
					return err
				}
			}
		}
	})
	return func() error {
		cancel()
		return group.Wait()
	}
}

// sync is called only under the write lock. Closing any descriptor of the file
// would drop SQLite's locks, so its own lasts as long as the DB.
func (db *DB) sync() (err error) {
	if db.spare == nil {
		if db.spare, err = os.Open(db.path); err != nil {
			return err
		}
	}
	return db.spare.Sync()
}
