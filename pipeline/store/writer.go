package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
)

// A Writer is the one transaction that may change a database. Nobody else sees
// its changes before Commit. It is safe for concurrent use.
type Writer struct {
	mutex sync.Mutex
	session
	statements map[string]*sql.Stmt
	pass       int
	batches    map[string]*batch // by table
	orphans    bool              // some text may have lost its last copy
}

// writerPatience is how long one writer waits for another.
const writerPatience = 5 * time.Minute

// Write begins a transaction, after any other has ended, and in it brings the schema up to date.
func (db *DB) Write(ctx context.Context) (*Writer, error) {
	for deadline := time.Now().Add(writerPatience); ; {
		w, err := db.write()
		if !errors.Is(err, errBusy) || ctx.Err() != nil || time.Now().After(deadline) {
			return w, err
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func (db *DB) write() (*Writer, error) {
	s, err := db.connect()
	if err != nil {
		return nil, err
	}
	w := &Writer{session: s, statements: map[string]*sql.Stmt{}, batches: map[string]*batch{}}
	if err := w.begin(); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// With a write-ahead log, readers and the writer don't wait for each other. But
// each page is written twice, so a new file gets its log after the first commit.
const useLog = "PRAGMA journal_mode = WAL"

func (w *Writer) begin() error {
	version, err := w.schemaVersion()
	if err != nil {
		return err
	}
	prepare := useLog
	if version == 0 {
		prepare = "PRAGMA page_size = 16384"
	}
	if err := w.exec(prepare + "; PRAGMA cache_size = -65536; BEGIN IMMEDIATE"); err != nil {
		return err
	}
	// Another writer may have been at work since the first look.
	if version, err = w.schemaVersion(); err != nil {
		return err
	}
	for ; version < len(migrations); version++ {
		mark := fmt.Sprintf("; PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, version+1)
		if err := w.exec(migrations[version] + mark); err != nil {
			return err
		}
	}
	return w.row("SELECT coalesce(max(pass), 0) + 1 FROM copies", &w.pass)
}

// Commit stores the changes.
func (w *Writer) Commit() error {
	if err := w.flush(); err != nil {
		return err
	}
	if w.orphans {
		if err := w.exec("DELETE FROM texts WHERE id IN (SELECT id FROM texts EXCEPT SELECT text FROM copies)"); err != nil {
			return err
		}
	}
	if err := w.exec("COMMIT"); err != nil {
		return err
	}
	// If a reader is in the way, the next writer makes the switch. The first read creates the log's files.
	if err := w.exec(useLog + "; PRAGMA user_version"); !errors.Is(err, errBusy) {
		return err
	}
	return nil
}

// Snapshot reads what the Writer has written, whether or not that was committed.
// Write no more afterwards. The snapshot ends when the Writer is closed.
func (w *Writer) Snapshot() (*Snapshot, error) {
	// Outside a transaction a savepoint begins one.
	return &Snapshot{session: w.session}, errors.Join(w.flush(), w.exec("SAVEPOINT snapshot"))
}

// Close drops whatever was not committed.
func (w *Writer) Close() error {
	for _, statement := range w.statements {
		statement.Close()
	}
	return w.end()
}

// prepared compiles each statement once.
func (w *Writer) prepared(query string) (statement *sql.Stmt, err error) {
	if statement = w.statements[query]; statement == nil {
		if statement, err = w.conn.PrepareContext(background, query); err != nil {
			return nil, w.db.explain(err)
		}
		w.statements[query] = statement
	}
	return statement, nil
}

// insert runs a statement that is used often, and gives the ID of its new row.
func (w *Writer) insert(query string, args ...any) (int64, error) {
	statement, err := w.prepared(query)
	if err != nil {
		return 0, err
	}
	result, err := statement.Exec(args...)
	if err != nil {
		return 0, w.db.explain(err)
	}
	return result.LastInsertId()
}

// change runs a statement that is used often.
func (w *Writer) change(query string, args ...any) error {
	_, err := w.insert(query, args...)
	return err
}

// A batch is rows that wait to go into a table in one statement, which halves their cost.
type batch struct {
	table  string
	width  int
	values []any
	full   string // the statement for batchRows rows
}

const batchRows = 64

func (b *batch) statement(rows int) string {
	row := ",(" + strings.Repeat(",?", b.width)[1:] + ")"
	// With OR FAIL, SQLite keeps no journal to undo half a statement. An error ends the whole transaction anyway.
	return "INSERT OR FAIL INTO " + b.table + " VALUES " + strings.Repeat(row, rows)[1:]
}

// queue adds a row to a table, no later than the next flush.
func (w *Writer) queue(table string, row ...any) error {
	b := w.batches[table]
	if b == nil {
		b = &batch{table: table, width: len(row)}
		b.full, w.batches[table] = b.statement(batchRows), b
	}
	if b.values = append(b.values, row...); len(b.values) < batchRows*b.width {
		return nil
	}
	defer func() { b.values = b.values[:0] }()
	return w.change(b.full, b.values...)
}

func (w *Writer) flush() error {
	for _, b := range w.batches {
		if rows := len(b.values) / b.width; rows > 0 {
			if err := w.change(b.statement(rows), b.values...); err != nil {
				return err
			}
			b.values = b.values[:0]
		}
	}
	return nil
}

// lookUp scans the value that a query finds, if it finds one.
func (w *Writer) lookUp(query string, into any, args ...any) error {
	return w.each(query, args, []any{into}, func() error { return nil })
}

// each is [session.each] for a query that is used often.
func (w *Writer) each(query string, args, into []any, visit func() error) error {
	statement, err := w.prepared(query)
	if err != nil {
		return err
	}
	rows, err := statement.Query(args...)
	if err == nil {
		err = scan(rows, into, visit)
	}
	return w.db.explain(err)
}
