package pipeline

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"os"
	"path/filepath"

	"github.com/x4eval/x4eval/export"
)

// A cache is the folder in which `run` remembers its work. All in it is keyed
// by fingerprint, so a file that is stale, damaged or missing only costs time.
type cache string

// A memory is what the last run made.
type memory struct {
	Inputs  string // the fingerprint of the database's contents and the settings
	Files   string // and that of the library's checksums
	Shelves map[string]shelfMemory
	Problems
}

// A shelfMemory is what it made of one target and projectile.
type shelfMemory struct {
	Keys  []string // the fingerprint of each selection
	Rows  []export.IndexRow
	Files map[string]string // checksums, by path
}

// The cache holds the memory, and under each material's name its encoded
// evaluations, by the fingerprints of their problems.
const memoryFile = "last-run"

// loadCached gives the zero value unless the file is as this very program saved it.
func loadCached[T any](c cache, name string) (value T) {
	data, err := os.ReadFile(filepath.Join(string(c), name))
	if err != nil || len(data) < sha256.Size {
		return value
	}
	var decoded T
	if seal, encoded := data[:sha256.Size], data[sha256.Size:]; bytes.Equal(seal, sealOf(encoded)) &&
		gob.NewDecoder(bytes.NewReader(encoded)).Decode(&decoded) == nil {
		return decoded
	}
	return value
}

func (c cache) save(name string, value any) error {
	buffer := bytes.NewBuffer(make([]byte, sha256.Size))
	if err := gob.NewEncoder(buffer).Encode(value); err != nil {
		return err
	}
	data := buffer.Bytes()
	copy(data, sealOf(data[sha256.Size:]))
	return os.WriteFile(filepath.Join(string(c), name), data, 0o666)
}

func sealOf(encoded []byte) []byte {
	hash := sha256.New()
	hash.Write([]byte(Version()))
	hash.Write(encoded)
	return hash.Sum(nil)
}

// keep removes the evaluations of materials that the library no longer has.
func (c cache) keep(shelves map[string]shelfMemory) error {
	files, err := os.ReadDir(string(c))
	for _, file := range files {
		if _, wanted := shelves[file.Name()]; err == nil && !wanted && file.Name() != memoryFile {
			err = os.Remove(filepath.Join(string(c), file.Name()))
		}
	}
	return err
}
