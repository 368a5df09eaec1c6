// Generate writes the invented EXFOR library in testdata/sample, and the true
// curves behind it in testdata/truth.csv. From the module's root:
//
//	go run ./testdata/generate
package main

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	for name, text := range files() {
		if err := os.WriteFile(filepath.Join("testdata", name), []byte(text), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// files gives each file's text by its path below testdata.
func files() map[string]string {
	all := map[string]string{"truth.csv": truth()}
	for i, e := range experiments {
		id := fmt.Sprintf("Z%04d", i+1)
		author := fmt.Sprintf("Invented-%c", 'A'+i)
		all["sample/"+id+".x4"] = e.entry(id, author, rand.New(rand.NewPCG(2020, uint64(i))))
	}
	return all
}

// truth tabulates each curve at the middle of every experiment that measured it.
func truth() string {
	var text strings.Builder
	text.WriteString("# The invented curves that the sample library is drawn from.\nreaction,yield,energy_mev,sigma_mb\n")
	for _, e := range experiments {
		energyMeV := math.Round(math.Sqrt(e.minMeV * e.maxMeV))
		for _, r := range e.reactions {
			fmt.Fprintf(&text, "%q,%s,%g,%.5g\n", r.name, r.yield, energyMeV, r.mb(energyMeV))
		}
	}
	return text.String()
}

func (e experiment) entry(id, author string, random *rand.Rand) string {
	date := (e.year+1)*10000 + 615
	status := e.status
	if status == "" {
		status = "TABLE"
	}
	lines := []string{record("ENTRY", id, date)}
	lines = append(lines, subentry(id+"001", date, []string{
		"TITLE      Invented data, drawn from known curves. Not measured.",
		"AUTHOR     (" + author + ")",
		"INSTITUTE  (1ZZZZZZ)",
		fmt.Sprintf("REFERENCE  (W,INVENTED,%d)", e.year),
		"STATUS     (" + status + ")",
	}, nil)...)
	for i, r := range e.reactions {
		bib := []string{"REACTION   (" + r.code + ")"}
		if !strings.Contains(r.code, ",F)") {
			bib = append(bib, "METHOD     (ACTIV)")
		}
		lines = append(lines, subentry(fmt.Sprintf("%s%03d", id, i+2), date, bib, e.table(r, random))...)
	}
	lines = append(lines, record("ENDENTRY", len(e.reactions)+1, 0))
	return strings.Join(lines, "\n") + "\n"
}

func subentry(id string, date int, bib, data []string) []string {
	body := append([]string{record("BIB", len(bib), len(bib))}, bib...)
	body = append(body, record("ENDBIB", len(bib), 0), record("NOCOMMON", 0, 0))
	body = append(body, data...)
	return append(append([]string{record("SUBENT", id, date)}, body...), record("ENDSUBENT", len(body), 0))
}

// table measures one reaction: the experiment's errors, one of the product's own, and scatter.
func (e experiment) table(r reaction, random *rand.Rand) []string {
	columns, units, perMeV, perMb := 4, []string{"MEV", "MB", "MB", "PER-CENT"}, 1.0, 1.0
	if e.barns {
		units, perMeV, perMb = []string{"KEV", "B", "B", "PER-CENT"}, 1e3, 1e-3
	}
	if e.statedPercent == 0 {
		columns = 2
	}
	lines := []string{
		record("DATA", columns, e.points),
		fields([]string{"EN", "DATA", "ERR-T", "ERR-SYS"}[:columns]),
		fields(units[:columns]),
	}
	efficiency := math.Exp(0.02 * random.NormFloat64())
	for i := range e.points {
		along := float64(i) / float64(e.points-1)
		energyMeV := e.minMeV * math.Pow(e.maxMeV/e.minMeV, along)
		mb := r.mb(energyMeV+e.shiftMeV*(1-along)) * e.scale * efficiency * math.Exp(e.scatter*random.NormFloat64())
		lines = append(lines, fields([]string{
			number(energyMeV * perMeV), number(mb * perMb), number(mb * perMb * e.statedPercent / 100), number(0.8 * e.statedPercent),
		}[:columns]))
	}
	return append(lines, record("ENDDATA", e.points+2, 0))
}

func record(keyword string, n1, n2 any) string { return fmt.Sprintf("%-11s%11v%11v", keyword, n1, n2) }

func number(x float64) string { return fmt.Sprintf("%#.4G", x) }

func fields(texts []string) string {
	var line strings.Builder
	for _, text := range texts {
		fmt.Fprintf(&line, "%-11s", text)
	}
	return strings.TrimRight(line.String(), " ")
}
