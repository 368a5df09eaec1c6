package store

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-sqlite3"
)

const maxBatchedBytes = 1 << 20

// A batcher gathers rows until they fill a statement. It calls the driver
// directly, since database/sql would take long to check seven million values.
type batcher struct {
	batches map[*insert]*batch
	bytes   int // added since the last flush
}

type batch struct {
	one, many driver.Stmt
	width     int
	values    []driver.NamedValue
}

func (b *batcher) add(conn *sqlite3.SQLiteConn, l *load) (err error) {
	for _, row := range l.rows {
		batch := b.batches[row.insert]
		if batch == nil {
			if batch, err = newBatch(conn, row); err != nil {
				return err
			}
			b.batches[row.insert] = batch
		}
		for _, value := range row.values {
			batch.values = append(batch.values, driver.NamedValue{Value: value})
		}
		if len(batch.values) == row.insert.together*batch.width {
			if err := batch.run(batch.many, len(batch.values)); err != nil {
				return err
			}
		}
	}
	if b.bytes += l.bytes; b.bytes > maxBatchedBytes {
		return b.flush()
	}
	return nil
}

func (b *batcher) flush() error {
	b.bytes = 0
	for _, batch := range b.batches {
		if err := batch.run(batch.one, batch.width); err != nil {
			return err
		}
	}
	return nil
}

func (b *batcher) close() {
	for _, batch := range b.batches {
		batch.one.Close()
		batch.many.Close()
	}
}

func newBatch(conn *sqlite3.SQLiteConn, first loadRow) (*batch, error) {
	insert := first.insert
	one, err := conn.Prepare(insert.head + insert.row)
	if err != nil {
		return nil, err
	}
	many, err := conn.Prepare(insert.head + insert.row + strings.Repeat(","+insert.row, insert.together-1))
	if err != nil {
		return nil, errors.Join(err, one.Close())
	}
	return &batch{one: one, many: many, width: len(first.values)}, nil
}

// run empties the batch through a statement that takes so many values.
func (b *batch) run(statement driver.Stmt, takes int) error {
	for values := range slices.Chunk(b.values, takes) {
		for i := range values {
			values[i].Ordinal = i + 1
		}
		// A query binds all its values in one call into C, where Exec makes a call for each.
		rows, err := statement.(driver.StmtQueryContext).QueryContext(background, values)
		if err != nil {
			return err
		}
		if err = rows.Next(nil); errors.Is(err, io.EOF) {
			err = nil
		}
		if err = cmp.Or(err, rows.Close()); err != nil {
			return err
		}
	}
	clear(b.values)
	b.values = b.values[:0]
	return nil
}
