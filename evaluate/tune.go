package evaluate

// Tuning is scratch.
var Tuning = map[string]float64{}

func tune(name string, v float64) float64 {
	if t, ok := Tuning[name]; ok {
		return t
	}
	return v
}
