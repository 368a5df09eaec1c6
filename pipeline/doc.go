// Package pipeline runs the stages that turn EXFOR into evaluated libraries.
// Here is what happens to one point, a line of an entry's DATA table.
//
// # Read
//
// [source.Open] finds the entry's file in a folder, an archive, a download or a
// git repository. [Ingest] reads it once; [Run] reads it again whenever it
// changes. An [exfor.Scanner] cuts out the entry's text, which the store keeps.
// That text is merged by date with any other of the same entry, such as a TRANS
// tape's, and parsed. The point is now a row of an [exfor.Table], in the units
// of its authors.
//
// # Convert
//
// [curate.Derive] joins the row to its subentry's constants and REACTION code.
// It finds the product, turns the energy into MeV in the laboratory and the
// value into mb, and sums the uncertainties to a total and a correlated part.
// The point is now an [evaluate.Point] of a [curate.Measurement], or else that
// measurement says why it can't be used. One [store.Writer] stores either. Up to
// here nothing depends on the user or on any other entry.
//
// # Select
//
// A [Query] holds the user's patterns, flags and rules. [Materials] loads the
// measurements of one target and projectile at a time, and [curate.Select]
// gathers those that measure the same thing: it settles channels, isomers, kinds
// of yield and duplicates, and applies corrections. The point is now in the
// [evaluate.Problem] of a [curate.Selection], or left out with a reason.
//
// # Fit
//
// [Fit] hands the problem to [evaluate.Fit], which weighs the point together
// with the errors that its experiment shares, and may discount it. The [Outcome]
// is a refusal, a failure, or an [export.Result]: the curve with its covariance,
// and the point's dataset among its credits. [Stream] does this on all
// processors, and keeps the order.
//
// # Write
//
// [Layout.Prepare] tabulates the curve on a grid and averages its covariance
// over bins. [Layout.Shelve] puts a material's curves on tapes, each of which
// must pass [endf.Validate]. The point itself is gone, but its subentry is named
// in the tape's text.
//
// # Publish
//
// `evaluate --out` writes those files into a [Folder]. [Run] writes them into a
// [release.Draft], which becomes current in one step. It first compares each
// selection's fingerprint with the last run's, so if the point is ever
// corrected, its reaction is redone, and [release.Diff] names its subentry as
// the cause.
package pipeline
