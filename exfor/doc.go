// Package exfor reads EXFOR, the exchange format of the International Network
// of Nuclear Reaction Data Centres, as the EXFOR Formats Manual (IAEA-NDS-207)
// defines it.
//
// A [Reader] gives one [Entry] at a time from an entry file, a master file, a
// web retrieval or a TRANS tape. It is a [Scanner], which cuts the stream into
// the texts of its entries, followed by [Raw.Parse]. Use those two apart to
// parse in parallel, or to pass over entries without decoding them.
package exfor
