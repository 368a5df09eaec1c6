package curate

import (
	"encoding/json"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/x4eval/x4eval/exfor"
	"github.com/x4eval/x4eval/exfor/realdata"
)

type dictionaryCode struct {
	Family string `json:"additional_code"`
	Factor string `json:"unit_conversion_factor"`
}

// dictionary gives the codes of the EXFOR dictionaries, by number.
func dictionary(t *testing.T) func(number string) map[string]dictionaryCode {
	file, err := os.Open(realdata.Shared(t, "exfor", "dictionary.json.zst"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	text, err := zstd.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	defer text.Close()
	var all struct{ Dictionaries map[string]json.RawMessage }
	if err := json.NewDecoder(text).Decode(&all); err != nil {
		t.Fatal(err)
	}
	return func(number string) map[string]dictionaryCode {
		var one struct{ Codes map[string]dictionaryCode }
		if err := json.Unmarshal(all.Dictionaries[number], &one); err != nil {
			t.Fatal(err)
		}
		return one.Codes
	}
}

func TestUnitsAgainstDictionary(t *testing.T) {
	theirs := dictionary(t)("25")
	for _, c := range []struct {
		family   string
		ours     map[string]float64
		toTheirs float64 // their base units are eV, b, eV/c and s
	}{{"E", energyUnits, 1e6}, {"B", areaUnits, 1e-3}, {"E/C", momentumUnits, 1e6}, {"TIME", timeUnits, 1}} {
		for unit, factor := range c.ours {
			want, _ := strconv.ParseFloat(theirs[unit].Factor, 64)
			if theirs[unit].Family != c.family || !(math.Abs(factor*c.toTheirs/want-1) < 1e-4) {
				t.Errorf("%s: ours is %v, the dictionary's %+v", unit, factor, theirs[unit])
			}
		}
		for unit, code := range theirs {
			if code.Family == c.family && c.ours[unit] == 0 && perNucleonUnits[unit] == 0 {
				t.Errorf("we lack the unit %s", unit)
			}
		}
	}
}

func TestCodesAgainstDictionary(t *testing.T) {
	codes := dictionary(t)
	keys := func(m map[string]string) []string { return slices.Collect(maps.Keys(m)) }
	for _, c := range []struct {
		number   string
		ours     []string
		complete bool
	}{
		{"16", keys(statusFlags), true},
		{"35", slices.Concat(keys(dataTypeReasons), derivedTypes, []string{"EXP"}), true},
		{"34", slices.Concat(keys(modifierReasons), keys(approximateModifiers)), false},
		{"21", slices.Concat(decayMethods, massMethods), false},
		{"22", decayDetectors, false},
		{"33", slices.Concat(decayRadiations, pions), false},
	} {
		theirs := codes(c.number)
		for _, code := range c.ours {
			if _, ok := theirs[code]; !ok {
				t.Errorf("dictionary %s has no %s", c.number, code)
			}
		}
		if c.complete && len(theirs) != len(c.ours) {
			t.Errorf("dictionary %s has %d codes, and we have %d", c.number, len(theirs), len(c.ours))
		}
	}
}

// TestTally accounts for every cross-section dataset of the library of
// 2026-06-29. With -v it prints the count for each reason.
func TestTally(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(realdata.EXFOR(t), "*", "*.x4"))
	if err != nil {
		t.Fatal(err)
	}
	tally, total := map[string]int{}, 0
	for _, path := range files {
		entry := readEntry(t, path)
		fates := map[string]string{}
		for _, m := range Derive(entry) {
			fate, _, _ := strings.Cut(m.Excluded, " (")
			if (fate == "") != (len(m.Points) > 0) {
				t.Errorf("%s has %d points and the reason %q", m.ID(), len(m.Points), fate)
			}
			switch {
			case fate == "" && m.Needs == nil:
				fates[m.ID()] = "usable"
			case fate == "" && fates[m.ID()] != "usable":
				fates[m.ID()] = "usable with --include " + string(m.Needs[0])
			case fates[m.ID()] == "":
				fates[m.ID()] = fate
			}
		}
		for _, sub := range entry.Subentries {
			for _, item := range sub.Datasets() {
				code, err := exfor.ParseReaction(item.Code)
				if err != nil {
					t.Errorf("%s: %v", sub.ID, err)
				}
				if m := (Measurement{Subentry: sub.ID, Pointer: item.Pointer}); code.Parameter == "SIG" {
					total++
					tally[fates[m.ID()]]++
				}
			}
		}
	}
	for _, fate := range slices.SortedFunc(maps.Keys(tally), func(a, b string) int { return tally[b] - tally[a] }) {
		t.Logf("%6d  %s", tally[fate], fate)
	}
	if total != 84988 || tally[""] != 0 {
		t.Errorf("%d datasets, want 84988; %d are unaccounted for", total, tally[""])
	}
}

func readEntry(t *testing.T, path string) *exfor.Entry {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	entry, err := exfor.NewReader(file, path).Read()
	if err != nil {
		t.Fatal(err)
	}
	return entry
}
