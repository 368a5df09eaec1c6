package curate

import (
	_ "embed" // for corrections.csv
	"encoding/csv"
	"strconv"
	"strings"
	"sync"

	"github.com/x4eval/x4eval/exfor/nuclear"
)

//go:embed corrections.csv
var correctionsCSV string

// A correction rescales the datasets of one ID and projectile.
type correction struct {
	id         string
	projectile nuclear.Projectile
	factor     float64
	source     string
}

// corrections reads the file that is compiled in, so a fault in it is a bug.
var corrections = sync.OnceValue(func() []correction {
	reader := csv.NewReader(strings.NewReader(correctionsCSV))
	reader.Comment, reader.FieldsPerRecord = '#', 4
	rows, err := reader.ReadAll()
	if err != nil {
		panic(err)
	}
	var all []correction
	for _, row := range rows[1:] {
		factor, err := strconv.ParseFloat(row[2], 64)
		if err != nil {
			panic(err)
		}
		all = append(all, correction{row[0], nuclear.Projectile(row[1]), factor, row[3]})
	}
	return all
})
