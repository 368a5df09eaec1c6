package exfor_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/x4eval/x4eval/exfor"
)

// This prints the first row of each table in an invented entry.
func ExampleReader() {
	file, err := os.Open("../testdata/sample/Z0005.x4")
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()

	reader := exfor.NewReader(file, file.Name())
	for {
		entry, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			log.Print(err) // with an entry, only some of its subentries are missing
		}
		if entry == nil {
			break
		}
		fmt.Println(entry.ID, entry.Citation().Authors)
		for _, subentry := range entry.Subentries {
			if subentry.Data == nil {
				continue
			}
			for _, dataset := range subentry.Datasets() {
				fmt.Println(subentry.ID, dataset.Code)
			}
			for i, column := range subentry.Data.Columns {
				if value, ok := subentry.Data.At(0, i); ok {
					fmt.Println(column.Heading, value, column.Unit)
				}
			}
		}
	}
	// Output:
	// Z0005 [Invented-E]
	// Z0005002 28-NI-0(P,X)4-BE-7,,SIG
	// EN 600 MEV
	// DATA 30.19 MB
	// ERR-T 3.019 MB
	// ERR-SYS 8 PER-CENT
}
