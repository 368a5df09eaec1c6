package exfor

import (
	"iter"
	"math"
	"strings"
)

// An Entry is one experiment.
type Entry struct {
	ID   string // five characters, such as "E2731"
	Date int    // of the last change, as yyyymmdd; zero if the text gives none

	// Subentries are in the order of their IDs. The bibliography and constants
	// of the one numbered 001 apply to all the others; see [Entry.First].
	Subentries []*Subentry

	Deleted   []string // IDs of the subentries that the text marks as deleted
	Withdrawn bool     // the text is a NOENTRY record, which deletes the whole entry
}

// First gives subentry 001. Where the entry lacks it, the result is empty but not nil.
func (e *Entry) First() *Subentry {
	if len(e.Subentries) > 0 && e.Subentries[0].ID == e.ID+"001" {
		return e.Subentries[0]
	}
	return &Subentry{}
}

// Text gives the text of all subentries for the entry's own ID. For a
// subentry's it gives that one after 001, which holds half of its description.
func (e *Entry) Text(id string) (text string, found bool) {
	var b strings.Builder
	for _, s := range e.Subentries {
		if wanted := id == e.ID || id == s.ID; wanted || s.ID == e.ID+"001" {
			b.WriteString(s.Text)
			found = found || wanted
		}
	}
	return b.String(), found
}

// A Subentry describes at most one table of results.
type Subentry struct {
	ID     string // the entry's ID and three digits
	Date   int    // of the last change, as yyyymmdd; the entry's if it gives none
	Bib    Bib
	Common *Table // one row of constants; nil for NOCOMMON
	Data   *Table // nil for NODATA, and in subentry 001
	Text   string // SUBENT to ENDSUBENT: UTF-8, cut at column 66, without trailing blanks
}

// A Bib is the items of a BIB section, in the order of the text.
type Bib []Item

// An Item is one code with the free text after it, or free text alone. A new
// item begins at each keyword, at each pointer, and at each code.
type Item struct {
	Keyword string // such as "REACTION"
	Pointer string // one character; empty where the item applies to every dataset
	Code    string // without its outermost parentheses, its lines joined with nothing between
	Text    string // its lines joined by one space
}

// All yields the items under a keyword, whatever their pointers.
func (b Bib) All(keyword string) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		for _, item := range b {
			if item.Keyword == keyword && !yield(item) {
				return
			}
		}
	}
}

// For yields the items under a keyword that apply to the dataset with this
// pointer: those that carry it, and those that carry none.
func (b Bib) For(keyword, pointer string) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		for item := range b.All(keyword) {
			if (item.Pointer == "" || item.Pointer == pointer) && !yield(item) {
				return
			}
		}
	}
}

// Datasets gives the subentry's REACTION items that have a code: one for each dataset.
func (s *Subentry) Datasets() (datasets []Item) {
	for item := range s.Bib.All("REACTION") {
		if item.Code != "" {
			datasets = append(datasets, item)
		}
	}
	return datasets
}

// A Table is a COMMON or DATA section.
type Table struct {
	Columns []Column // headings may repeat, so a column is known by its position
	Rows    int
	Values  []float64 // row after row; NaN for a blank field

	// Overfull lists the rows that hold something beyond the last column. Their
	// fields have usually slipped sideways, so their values are in doubt.
	Overfull []int
}

// A Column is the head of one column of a table.
type Column struct {
	Heading string // such as "EN" or "DATA-ERR"
	Pointer string // one character; empty where the column belongs to every dataset
	Unit    string // such as "MEV" or "PER-CENT"
}

// At gives one field, and whether it is filled. A blank field is missing, not zero.
func (t *Table) At(row, column int) (value float64, ok bool) {
	value = t.Values[row*len(t.Columns)+column]
	return value, !math.IsNaN(value)
}
