package table

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/x4eval/x4eval/evaluate"
	"github.com/x4eval/x4eval/exfor/nuclear"
	"github.com/x4eval/x4eval/pipeline/curate"
)

// All the numbers of these tests are invented.

var (
	zinc62 = nuclear.Reaction{Target: nuclear.Nuclide{Z: 29}, Projectile: "p", Channel: "x", Product: nuclear.Nuclide{Z: 30, A: 62}}
	nearly = cmpopts.EquateApprox(1e-12, 0)
)

func save(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "my run.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestWaysOfSaving(t *testing.T) {
	const clean = "energy_mev,sigma_mb,unc_mb\n15.5,12.5,1.25\n1200,40,2\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	want := []evaluate.Point{{EnergyMeV: 15.5, SigmaMb: 12.5, UncMb: 1.25}, {EnergyMeV: 1200, SigmaMb: 40, UncMb: 2}}
	for name, text := range map[string]string{
		"clean":          clean,
		"mark and CRLF":  "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":             strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":         utf16,
		"decimal commas": "sep=;\nE, MeV;Sigma, mb;Error, %\n15,5;12,5;10\n1.200,0;40;5\n",
		"quoted":         "\"Energy\n(MeV)\",\"σ (mb)\",\"Δσ (mb)\",note\n\"15,5\",\"12,5\",\"1,25\",\"a, b\"\n1200,40,2,2\" foil\n",
		"other units":    "ENERGY [KEV]\tXS/barn\tdXS (µb)\n15500\t1.25E-2\t1250\n1.2D6\t.04\t2000\n",
		"blanks":         "E (MeV) cross section (mb) unc (%)\n 15.5  12.5 10\n1200 40   5\n",
		"wide gaps":      "Proton energy in MeV   Cross section in mb   Total error in %\n15.5 12.5 10\n1200 40 5\n",
		"comment header": "# Cross section against energy\n#E(MeV) xs(mb) +/-(mb)\n15.5 12.5 1.25\n# foil 2\n1200 40 2\n",
		"row of units":   "E,sigma,err\nMeV,mb,%\n15.5,12.5,10\n1200,40,5\n",
		"units in cells": "E,sigma,err\n15.5 MeV,12.5 mb,10%\n1.2 GeV,0.04 b,±2 mb\n",
		"title and gaps": "Energy scan, cross sections 2024\n,,\n\n,E (MeV),sigma 90Nb (mb),unc (1 sigma) mb,,\n,15.5,12.5,1.25,,\n,,,\n,1200,40,2\n\nfrom the lab book\n",
		"other order":    "foil,sigma (mb),error (mb),Ep (MeV),monitor xs (mb)\nA,12.5,1.25,15.5,9\nB,n/a,,16,9\nC,40,2,1 200,9\n",
		"deuterons":      "E_d (MeV),\"sigma natCu(d,x) (mb)\",unc (mb)\n15.5,12.5,1.25\n1200,40,2\n",
		"one cell":       "E (MeV)\tσ (mb)\n15.5\t12.5 ± 1.25\n1200\t40+/-5%\n",
		"a bare sign":    "E (MeV),σ (b),±\n15.5,0.0125,0.00125\n1200,0.04,5%\n",
		"joined files":   "energy_mev,sigma_mb,unc_mb\n15.5,12.5,1.25\nenergy_mev,sigma_mb,unc_mb\n1200,40,2",
	} {
		all, _, err := ReadMeasurements(save(t, text), zinc62)
		if err != nil || len(all) != 1 || !cmp.Equal(all[0].Points, want, nearly) || all[0].ID() != "my_run" {
			t.Errorf("%s: %+v, %v", name, all, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	const header = "E (MeV),sigma (mb),unc (mb)\n"
	for _, c := range []struct {
		text string
		line int
		why  string
	}{
		{"", 0, "no header"},
		{"15,12,1\n", 0, "no header"},
		{header, 1, "no rows"},
		{"E,sigma (mb)\n15,12\n", 1, `unit of "E"`},
		{"E (MeV),sigma (mb),error\n15,12,1\n", 1, `unit of "error"`},
		{"E (MeV/u),sigma (mb)\n15,12\n", 1, "unit of"},
		{"E (MeV),sigma (mb/sr)\n15,12\n", 1, "unit of"},
		{"E (MeV),sigma (10^-3 b)\n15,12\n", 1, "unit of"},
		{"E (MeV),sigma x1000 (mb)\n15,12\n", 1, "unit of"},
		{"E (MeV),sigma in milli barn\n15,12\n", 1, "unit of"},
		{"E (MeV),sigma Nb-90\n15,12\n", 1, "unit of"},
		{"E (MeV),sigma/\xb5b\n15,12\n", 1, "UTF-8"},
		{"E_cm (MeV),sigma (mb)\n15,12\n", 1, "centre of mass"},
		{"E (MeV),sigma A (mb),sigma B (mb)\n15,12,13\n", 1, "both"},
		{header + "15,5,12,5,1\n", 2, "semicolons"},
		{header + "15,12,1\n16,<3,1\n", 3, "not a number"},
		{header + "15,12 ± 2,1\n", 2, "not a number"},
		{"E (MeV),sigma (mb)\n15,12 ± 2 b\n", 2, "not a number"},
		{"E (MeV),sigma (mb)\n15,1.2e-3 ± 0.2\n", 2, "not a number"},
		{header + "15,Inf,1\n", 2, "not a number"},
		{header + "#REF!,12,1\n16,13,1\n", 2, "not a number"},
		{header + "15,12,-1\n", 2, "out of range"},
		{header + "0,12,1\n", 2, "above zero"},
		{header + "15,12,1\nZn-63\n16,13,1\n", 3, "text between"},
		{header + "15,12,\"1\n16,13,1\n", 2, "never closed"},
		{"E (MeV)\tsigma (mb)\n15.5\t12\n1,200\t13\n", 3, "thousands"},
		{"E (MeV);sigma (mb)\n15,5;12\n1.200;13\n", 3, "thousands"},
		{"E(MeV) dE(MeV) xs(mb) err(mb)\n15 12 1\n", 2, "which is missing"},
		{"E (MeV),sigma (mb),unc (%),syst (%)\n15,12,3,5\n", 2, "exceeds the total"},
		{header + strings.Repeat("1", maxLineBytes), 2, "a line of more"},
	} {
		_, _, err := ReadMeasurements(save(t, c.text), zinc62)
		if fault, ok := errors.AsType[*Error](err); !ok || fault.Line != c.line || !strings.Contains(fault.Err.Error(), c.why) {
			t.Errorf("%.60q: %v, want %q on line %d", c.text, err, c.why, c.line)
		}
	}
}

func TestRowLimit(t *testing.T) {
	_, err := read(save(t, "E (MeV),flux\n"+strings.Repeat("1,1\n", MaxRows+1)), Spectrum, func(*reader) {})
	if fault, ok := errors.AsType[*Error](err); !ok || fault.Line != MaxRows+2 {
		t.Errorf("got %v", err)
	}
}

func TestDatasetsOfATable(t *testing.T) {
	all, warnings, err := ReadMeasurements(save(t, `reaction;dataset;yield;year;E (MeV);± (%);sigma (mb);stat (%);syst (%);raw (mb)
natCu(p,x)62Zn;a;cum;2024;20;1;100;3;4;1
natCu(p,x)63Zn;a;;2024;20;1;50;3;4;1
natCu(p,x)62Zn;b;IND;2025;20;1;0;3;4;1
natCu(p,x)62Zn;a;cum;2024;30;1;;3;4;1
`), nuclear.Reaction{})
	if err != nil || len(all) != 3 || len(warnings) != 2 {
		t.Fatalf("%+v, %q, %v", all, warnings, err)
	}
	want := []evaluate.Point{{EnergyMeV: 20, EnergyUncMeV: 0.2, SigmaMb: 100, UncMb: 5, UncCorrMb: 4}}
	if m := all[0]; m.Reaction != zinc62 || m.ID() != "my_run:a" || !m.Is("my_run") || m.Branch != curate.Cumulative || m.Year != 2024 ||
		!cmp.Equal(m.Points, want, nearly) {
		t.Errorf("got %+v", m)
	}
}

func TestNumbersPassedOverAreReported(t *testing.T) {
	_, warnings, err := ReadMeasurements(save(t, "E (MeV);sigma (mb);\xb1;Fehler;note\n15;12;1;2,5;2nd foil\n"), zinc62)
	if err != nil || len(warnings) != 2 || !strings.Contains(warnings[0], "UTF-8") || !strings.Contains(warnings[1], "Fehler") {
		t.Errorf("%q, %v", warnings, err)
	}
}

func TestMonitorsHaveOneName(t *testing.T) {
	all, _, err := ReadMeasurements(save(t, "dataset;monitor;E (MeV);sigma (mb)\na;27Al(p,n+3p)24Na;20;1\nb;1234;20;2\n"), zinc62)
	if err != nil || all[0].Monitor != "Al-27(p,x)Na-24" || all[1].Monitor != "" {
		t.Errorf("%+v, %v", all, err)
	}
}

func TestCurves(t *testing.T) {
	for _, c := range []struct {
		quantity Quantity
		text     string
		want     []float64 // at 1 and 2 MeV; nil for a refusal
	}{
		{CrossSection, "# a title\nreaction,energy_mev,sigma_mb,sd_log,lower_mb,upper_mb,flags\nx,1,0,0,0,0,below-threshold\nx,2,5,0.1,4,6,\n", []float64{0, 5}},
		{CrossSection, "## E model\n## [keV] [b]\n2000 0.005\n1000 0\n", nil},
		{CrossSection, "## E xs\n## [keV] [b]\n2000 0.005\n1000 0\n", []float64{0, 5}},
		{CrossSection, "E (MeV),Model (b),unc\n1,1,\n2,2,\n", []float64{1000, 2000}},
		{CrossSection, "reaction,E (MeV),xs (mb)\nx,1,1\ny,2,2\n", nil},
		{Spectrum, "Energy (MeV),Flux (n/cm2/s/MeV),error\n1,3,1\n2,4,1\n", []float64{3, 4}},
		{Spectrum, "E/keV N\n1000 3\n2000 4\n", []float64{3, 4}},
		{Spectrum, "E (MeV),dN/dE\n1,3\n2,4\n", []float64{3, 4}},
		{Spectrum, "E (MeV),flux (1/keV)\n1,3\n2,-4\n", nil},
		{Spectrum, "E low (MeV),E high (MeV),flux\n1,2,3\n2,3,4\n", nil},
		{Spectrum, "E (MeV),flux\n1,3\n1.5,\n2,4\n", nil},
		{Spectrum, "E (MeV),sigma (mb)\n1,3\n2,4\n", nil},
	} {
		got, err := ReadCurve(save(t, c.text), c.quantity)
		if (err != nil) != (c.want == nil) || err == nil && !cmp.Equal(got, Curve{[]float64{1, 2}, c.want}, nearly) {
			t.Errorf("%q: %v, %v", c.text, got, err)
		}
	}
}

// A flux per lethargy is linear in ln E between its rows.
func TestLethargy(t *testing.T) {
	got, err := ReadCurve(save(t, "E (MeV),flux per unit lethargy\n1,3\n2,4\n"), Spectrum)
	if err != nil || len(got.Values) < 2 {
		t.Fatal(got, err)
	}
	for i, meV := range got.EnergiesMeV {
		if want := (3 + math.Log2(meV)) / meV; !cmp.Equal(got.Values[i], want, nearly) {
			t.Errorf("at %v MeV: %v, want %v", meV, got.Values[i], want)
		}
	}
}

func FuzzReadMeasurements(f *testing.F) {
	f.Add("title\nE (MeV);dE (%);\"sigma (mb)\";unc\nMeV;%;mb;%\n15,5;1;12,5;10\n")
	f.Add("# E(MeV) xs(b) factor year\n1.5 2D-3 0.7 1999\n")
	f.Fuzz(func(t *testing.T, text string) {
		all, _, _ := ReadMeasurements(save(t, text), zinc62)
		for _, m := range all {
			for _, p := range m.Points {
				if !(p.EnergyMeV > 0 && p.UncCorrMb >= 0 && p.UncCorrMb <= p.UncMb) || math.IsInf(p.SigmaMb, 0) {
					t.Fatalf("got %+v", p)
				}
			}
		}
	})
}

func BenchmarkReadMeasurements(b *testing.B) {
	for _, rows := range []int{100_000, 1_000_000} {
		path := save(b, "E (MeV);sigma (mb);unc (%)\n"+strings.Repeat("15,25;12,5;10\n", rows))
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			for b.Loop() {
				if _, _, err := ReadMeasurements(path, zinc62); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
