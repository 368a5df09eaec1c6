package evaluate

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"math"

	"github.com/x4eval/x4eval/evaluate/gp"
)

// fields is an Evaluation without its methods, which gob would call again.
type fields Evaluation

type stored struct {
	Fields *fields
	Paper  *gp.RBF
	Robust *splineCurve
}

// MarshalBinary encodes the evaluation exactly, for a cache. Only the same
// version of the program can read it.
func (e *Evaluation) MarshalBinary() ([]byte, error) {
	s := stored{Fields: (*fields)(e)}
	switch c := e.curve.(type) {
	case paperCurve:
		s.Paper = c.RBF
	case *splineCurve:
		s.Robust = c
	}
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(s)
	return buffer.Bytes(), err
}

// UnmarshalBinary reverses [Evaluation.MarshalBinary].
func (e *Evaluation) UnmarshalBinary(data []byte) error {
	*e = Evaluation{}
	s := stored{Fields: (*fields)(e)}
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&s); err != nil {
		return fmt.Errorf("stored evaluation: %w", err)
	}
	switch {
	case s.Robust != nil:
		e.curve = s.Robust
	case s.Paper != nil && !math.IsInf(s.Paper.LogLikelihood(s.Paper.Theta), 0):
		e.curve = paperCurve{s.Paper}
	default:
		return errors.New("stored evaluation: it holds no curve")
	}
	return nil
}
