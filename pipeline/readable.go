package pipeline

import (
	"github.com/x4eval/x4eval/pipeline/store"
)

// Readable reports whether this version of the program derived the snapshot's
// tables. It is for readers that must not write, as [Snapshot] may.
func Readable(snapshot *store.Snapshot) (bool, error) {
	stored, err := snapshot.Derivation()
	return stored == derivation, err
}
