package evaluate_test

import (
	"context"
	"fmt"
	"log"

	"github.com/x4eval/x4eval/evaluate"
	"github.com/x4eval/x4eval/exfor/nuclear"
)

// Three invented experiments, of which the last is ten times too high.
func ExampleFit() {
	reaction, err := nuclear.ParseReaction("63Cu(p,x)62Zn")
	if err != nil {
		log.Fatal(err)
	}
	threshold, err := reaction.ThresholdMeV()
	if err != nil {
		log.Fatal(err)
	}
	problem := evaluate.Problem{Reaction: reaction, ThresholdMeV: threshold}
	for id, factor := range map[string]float64{"first": 0.97, "second": 1.03, "third": 10} {
		dataset := evaluate.Dataset{ID: id, Year: 2010}
		for energy, sigma := range map[float64]float64{16: 25, 19: 70, 22: 100, 25: 100, 30: 60, 40: 20} {
			dataset.Points = append(dataset.Points,
				evaluate.Point{EnergyMeV: energy, SigmaMb: factor * sigma, UncMb: 0.07 * factor * sigma})
		}
		problem.Datasets = append(problem.Datasets, dataset)
	}

	curve, err := evaluate.Fit(context.Background(), problem, evaluate.Options{})
	if err != nil {
		log.Fatal(err)
	}
	values := curve.At([]float64{10, 22, 60})
	fmt.Println("10 MeV:", values[0].Flag)
	fmt.Printf("22 MeV: %.1f b\n", values[1].SigmaMb/1000)
	fmt.Println("60 MeV:", values[2].Flag)
	for _, fit := range curve.Datasets {
		if fit.Discounted() {
			fmt.Println("discounted:", fit.ID)
		}
	}
	// Output:
	// 10 MeV: below-threshold
	// 22 MeV: 0.1 b
	// 60 MeV: extrapolated
	// discounted: third
}
