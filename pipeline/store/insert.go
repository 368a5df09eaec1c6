package store

import (
	"database/sql/driver"
	"strings"
	"sync"

	"github.com/mattn/go-sqlite3"
)

// Ingest inserts 1.3 million rows, and SQLite takes them from one thread at a
// time. Two things keep that short. Workers don't wait for the connection, but
// leave their rows to whichever of them has it. And small rows go in many to a
// statement.

// An insert is a statement with the placeholders for one row at its end.
type insert struct {
	head, row string
	together  int // rows in one statement
}

// into gives the insert of whole rows. With OR FAIL, SQLite keeps no journal to
// undo half a statement; an error ends the whole transaction anyway.
func into(table string, columns int) *insert {
	return &insert{"INSERT OR FAIL INTO " + table + " VALUES ", "(?" + strings.Repeat(",?", columns-1) + ")", 64}
}

// A load is rows on their way into the database.
type load struct {
	rows  []loadRow
	bytes int // roughly
}

type loadRow struct {
	insert *insert
	values []driver.Value
}

// add takes values of the driver's own types: int64, and not int.
func (l *load) add(insert *insert, values ...driver.Value) {
	l.rows = append(l.rows, loadRow{insert, values})
	l.bytes += 32 * len(values)
	for _, value := range values {
		if blob, ok := value.([]byte); ok {
			l.bytes += len(blob)
		}
	}
}

// A backlog is the loads that wait for the connection, in order.
type backlog struct {
	mutex sync.Mutex
	loads []*load
	bytes int
}

const maxBacklogBytes = 8 << 20

func (b *backlog) push(l *load) (full bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.loads, b.bytes = append(b.loads, l), b.bytes+l.bytes
	return b.bytes > maxBacklogBytes
}

func (b *backlog) take() (loads []*load) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	loads, b.loads, b.bytes = b.loads, nil, 0
	return loads
}

// send inserts a load no later than the next flush. The error may be another load's.
func (w *Writer) send(l *load) error {
	if full := w.backlog.push(l); full {
		w.mutex.Lock()
	} else if !w.mutex.TryLock() {
		return nil
	}
	defer w.mutex.Unlock()
	return w.catchUp(false)
}

// flush inserts all that was sent. The caller has the connection.
func (w *Writer) flush() error { return w.catchUp(true) }

// catchUp empties the backlog. After one failure it always fails, so that no commit can lack rows.
func (w *Writer) catchUp(flush bool) error {
	if w.failure != nil {
		return w.failure
	}
	w.failure = w.db.explain(w.conn.Raw(func(conn any) error {
		for _, l := range w.backlog.take() {
			if err := w.batcher.add(conn.(*sqlite3.SQLiteConn), l); err != nil {
				return err
			}
		}
		if flush {
			return w.batcher.flush()
		}
		return nil
	}))
	return w.failure
}
