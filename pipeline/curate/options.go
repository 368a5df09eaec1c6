package curate

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/x4eval/x4eval/exfor/nuclear"
)

// A Kind is a class of datasets that is left out unless the user includes it.
type Kind string

// The kinds that --include takes.
const (
	Derived     Kind = "derived"
	Duplicates  Kind = "duplicates"
	Superseded  Kind = "superseded"
	Partial     Kind = "partial"
	IsomerFed   Kind = "isomer-fed"
	Approximate Kind = "approximate"
)

// Kinds lists them all.
var Kinds = [...]Kind{Derived, Duplicates, Superseded, Partial, IsomerFed, Approximate}

// Options are the user's judgement, from the flags or from one rule of
// x4eval.toml. The zero value gives the defaults. An ID names an entry, a
// subentry, SUBENTRY.POINTER or a user's table.
type Options struct {
	Entries        []string // keep only these IDs
	Exclude        []string // leave out these IDs
	MinMeV, MaxMeV float64  // zero for no limit
	Since, Until   int      // years of publication, inclusive; zero for no limit
	Author         string   // part of any author's name
	Yield          nuclear.Yield
	Include        []Kind
	Trim           map[string]Range       // by ID
	SetUnc         map[string]Uncertainty // by ID
	Scale          map[string]float64     // by ID
	NoCorrections  bool
	Data           []string // files with the user's own measurements
	Reason         string   // reaches the outputs
}

// A Range of energies includes its ends. Zero is no limit.
type Range struct{ MinMeV, MaxMeV float64 }

func (r Range) contains(meV float64) bool {
	const rounding = 1e-9 // 1.1 GeV need not be exactly 1100 MeV
	return meV >= r.MinMeV*(1-rounding) && (r.MaxMeV == 0 || meV <= r.MaxMeV*(1+rounding))
}

// String gives "LOW:HIGH" in MeV, with nothing for no limit.
func (r Range) String() string { return number(r.MinMeV) + ":" + number(r.MaxMeV) }

// An Uncertainty replaces a dataset's own. Both parts are fractions of the value.
type Uncertainty struct{ Total, Correlated float64 }

// String gives "6%" or "6%/4%".
func (u Uncertainty) String() string {
	if u.Correlated == 0 {
		return number(100*u.Total) + "%"
	}
	return number(100*u.Total) + "%/" + number(100*u.Correlated) + "%"
}

// number prints a setting, and nothing for zero.
func number(x float64) string {
	if x == 0 {
		return ""
	}
	return strconv.FormatFloat(x, 'g', 12, 64)
}

// ErrUnknownOption is what [Options.Set] wraps for a name that it doesn't know.
var ErrUnknownOption = errors.New("unknown option")

// Set gives an option a value as its flag would: Set("emax", "3GeV"). Lists grow
// with each call. The error doesn't repeat the name.
func (o *Options) Set(name, value string) (err error) {
	value = strings.TrimSpace(value)
	if value == "" {
		return errors.New("needs a value")
	}
	switch name {
	case "entry":
		o.Entries, err = appendList(o.Entries, value)
	case "exclude":
		o.Exclude, err = appendList(o.Exclude, value)
	case "emin":
		o.MinMeV, err = ParseEnergy(value)
	case "emax":
		o.MaxMeV, err = parseTop(value)
	case "since":
		o.Since, err = parseYear(value)
	case "until":
		o.Until, err = parseYear(value)
	case "author":
		o.Author = value
	case "yield":
		o.Yield, err = parseChoice(value, []nuclear.Yield{nuclear.Independent, nuclear.Cumulative, nuclear.AnyYield})
	case "include":
		err = o.include(value)
	case "trim":
		err = setByID(&o.Trim, value, "ID=10:50", ParseRange)
	case "set-unc":
		err = setByID(&o.SetUnc, value, "ID=6%", ParseUncertainty)
	case "scale":
		err = setByID(&o.Scale, value, "ID=1.05", parsePositive)
	case "no-corrections":
		if o.NoCorrections, err = strconv.ParseBool(value); err != nil {
			err = fmt.Errorf("%q is neither true nor false", value)
		}
	case "data":
		o.Data = append(o.Data, value)
	default:
		return ErrUnknownOption
	}
	switch {
	case err != nil:
		return err
	case o.MaxMeV > 0 && o.MinMeV > o.MaxMeV:
		return errors.New("emin is above emax")
	case o.Until > 0 && o.Since > o.Until:
		return errors.New("since is after until")
	}
	return nil
}

func appendList(list []string, text string) ([]string, error) {
	items := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
	if len(items) == 0 {
		return list, fmt.Errorf("%q lists nothing", text)
	}
	return append(list, items...), nil
}

func (o *Options) include(text string) error {
	names, err := appendList(nil, text)
	for _, name := range names {
		kind, err := parseChoice(name, Kinds[:])
		if err != nil {
			return err
		}
		o.Include = append(o.Include, kind)
	}
	return err
}

func parseChoice[T ~string](text string, choices []T) (T, error) {
	choice := T(strings.ToLower(text))
	if !slices.Contains(choices, choice) {
		return "", fmt.Errorf("%q is not one of %v", text, choices)
	}
	return choice, nil
}

func setByID[T any](byID *map[string]T, text, example string, parse func(string) (T, error)) error {
	for item := range strings.SplitSeq(text, ",") {
		id, value, ok := strings.Cut(item, "=")
		if id = strings.TrimSpace(id); !ok || id == "" {
			return fmt.Errorf("%q is not like %s", text, example)
		}
		parsed, err := parse(value)
		if err != nil {
			return err
		}
		if *byID == nil {
			*byID = map[string]T{}
		}
		(*byID)[id] = parsed
	}
	return nil
}

func parsePositive(text string) (float64, error) {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !(value > 0) || math.IsInf(value, 0) {
		return 0, fmt.Errorf("%q is not a number above zero", text)
	}
	return value, nil
}

func parseYear(text string) (int, error) {
	year, err := strconv.Atoi(text)
	if err != nil || year < 1000 || year > 9999 {
		return 0, fmt.Errorf("%q is not a year of four digits", text)
	}
	return year, nil
}

// ParseEnergy reads an energy that is not negative, such as "14.7", "3GeV" or
// "100 keV", and gives it in MeV. Case is free, so "mev" is MeV too.
func ParseEnergy(text string) (meV float64, err error) {
	text = strings.TrimSpace(text)
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	toMeV := 1.0
	if unit := text[len(digits):]; unit == "meV" {
		return 0, fmt.Errorf("%q is ambiguous: write MeV, or give it in eV", text)
	} else if unit != "" {
		toMeV = energyUnits[strings.ToUpper(unit)]
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if err != nil || toMeV == 0 || !(value >= 0) || math.IsInf(value*toMeV, 0) {
		return 0, fmt.Errorf("%q is not an energy, such as 14.7, 100keV or 3GeV", text)
	}
	return value * toMeV, nil
}

// parseTop refuses an upper limit of zero, which would read as no limit.
func parseTop(text string) (float64, error) {
	meV, err := ParseEnergy(text)
	if err == nil && meV == 0 {
		err = errors.New("the upper limit must be above zero")
	}
	return meV, err
}

// ParseRange reads "LOW:HIGH", where either energy may be left out.
func ParseRange(text string) (r Range, err error) {
	low, high, ok := strings.Cut(strings.TrimSpace(text), ":")
	if low != "" && ok {
		r.MinMeV, err = ParseEnergy(low)
	}
	if high != "" && err == nil {
		r.MaxMeV, err = parseTop(high)
	}
	if err == nil && (r == Range{} || r.MaxMeV > 0 && r.MinMeV > r.MaxMeV) {
		err = fmt.Errorf("%q is not a range of energies, such as 10:50, :50 or 1GeV:", text) //nolint:revive,staticcheck // the colon is the example's
	}
	return r, err
}

// ParseUncertainty reads "6%", or "6%/4%" for a total and its correlated part.
func ParseUncertainty(text string) (u Uncertainty, err error) {
	fraction := func(part string) float64 {
		digits, marked := strings.CutSuffix(strings.TrimSpace(part), "%")
		value, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
		if err != nil || !marked {
			return math.NaN()
		}
		return value / 100
	}
	total, correlated, both := strings.Cut(text, "/")
	if u.Total = fraction(total); both {
		u.Correlated = fraction(correlated)
	}
	if !(u.Total > 0 && u.Correlated >= 0) || math.IsInf(u.Total, 0) {
		return u, fmt.Errorf("%q is not an uncertainty, such as 6%% or 6%%/4%%", text)
	}
	if u.Correlated >= u.Total {
		return u, fmt.Errorf("in %q the correlated part must be below the total", text)
	}
	return u, nil
}

// A Setting is one call of [Options.Set].
type Setting struct{ Name, Value string }

// Settings lists the calls that give these options, in a fixed order.
func (o *Options) Settings() []Setting {
	var kinds []string
	for _, kind := range o.Include {
		kinds = append(kinds, string(kind))
	}
	list := func(items []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(items))), ",")
	}
	all := []Setting{
		{"entry", list(o.Entries)}, {"exclude", list(o.Exclude)}, {"emin", number(o.MinMeV)}, {"emax", number(o.MaxMeV)},
		{"since", number(float64(o.Since))}, {"until", number(float64(o.Until))}, {"author", o.Author},
		{"yield", string(o.Yield)}, {"include", list(kinds)},
		{"trim", spellByID(o.Trim)}, {"set-unc", spellByID(o.SetUnc)}, {"scale", spellByID(o.Scale)},
	}
	if o.NoCorrections {
		all = append(all, Setting{"no-corrections", "true"})
	}
	for _, path := range o.Data {
		all = append(all, Setting{"data", path})
	}
	return slices.DeleteFunc(all, func(s Setting) bool { return s.Value == "" })
}

func spellByID[T any](byID map[string]T) string {
	var items []string
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		items = append(items, fmt.Sprint(id, "=", byID[id]))
	}
	return strings.Join(items, ",")
}

// String gives the options as flags, with the reason. Files go by their names alone.
func (o *Options) String() string {
	var words []string
	for _, s := range o.Settings() {
		switch words = append(words, "--"+s.Name); s.Name {
		case "no-corrections":
		case "data":
			words = append(words, filepath.Base(s.Value))
		default:
			words = append(words, s.Value)
		}
	}
	return o.because(strings.Join(words, " "))
}

func (o *Options) because(what string) string {
	if o.Reason == "" {
		return what
	}
	return what + ": " + o.Reason
}

// IDs lists every ID that the options mention.
func (o *Options) IDs() []string {
	ids := slices.Concat(o.Entries, o.Exclude,
		slices.Collect(maps.Keys(o.Trim)), slices.Collect(maps.Keys(o.SetUnc)), slices.Collect(maps.Keys(o.Scale)))
	slices.Sort(ids)
	return slices.Compact(ids)
}
