package pipeline

import "github.com/x4eval/x4eval/pipeline/curate"

func (q *Query) ownMeasurements() ([]curate.Measurement, error) { return nil, nil }
