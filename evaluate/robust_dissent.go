package evaluate

import (
	"math"
)

// A stance is where one experiment puts the curve's level.
type stance struct {
	offset, sd float64 // of ln σ; sd is what an ordinary experiment of its kind would be off by
	low, high  float64 // its range in ln E
}

func (f *robustFit) stance(x *experiment, c *splineCurve) stance {
	var s stance
	weights := 0.0
	for i := range x.observations {
		o := &x.observations[i]
		shared := square(o.relativeCorrelated)
		if !x.trusted {
			shared += square(o.sizes[scaleError]) + square(o.sizes[driftError]) +
				square(o.slope)*(square(o.sizes[shiftError])+square(o.sizes[stackError]*o.traits[degraded]))
		}
		weight := 1 / (shared + o.variance)
		s.offset += weight * (f.level + x.Target[i] - x.Basis[i].Dot(c.Mean))
		s.sd += weight * (shared + o.variance/float64(len(x.observations)))
		weights += weight
	}
	s.offset, s.sd = s.offset/weights, math.Sqrt(s.sd/weights)
	s.low, s.high = x.span()
	return s
}

// addDissent widens the band where an experiment that the fit overruled might
// be the right one. Where two contradict each other, the fit follows one, but
// the other is nearly as likely. It reports whether that happened.
func (f *robustFit) addDissent(c *splineCurve) (contested bool) {
	stances := make([]stance, len(f.experiments))
	var dissenters []int
	for k, x := range f.experiments {
		if stances[k] = f.stance(x, c); math.Abs(stances[k].offset) > 3*stances[k].sd {
			dissenters = append(dissenters, k)
		}
	}
	if len(dissenters) == 0 || len(stances) == 1 {
		return false
	}
	const freedom = 2
	size := len(c.Mean)
	odds, total := make([][]float64, len(dissenters)), make([]float64, size)
	for d, k := range dissenters {
		// What each experiment's log-likelihood would gain if the level moved to the dissenter's.
		gains := make([]float64, len(stances))
		for j, s := range stances {
			gains[j] = (freedom + 1) / 2 * math.Log((freedom+square(s.offset/s.sd))/(freedom+square((s.offset-stances[k].offset)/s.sd)))
			if f.experiments[j].trusted {
				gains[j] = (square(s.offset) - square(s.offset-stances[k].offset)) / (2 * square(s.sd))
			}
		}
		odds[d] = make([]float64, size)
		for i := range size {
			at, logOdds := c.Spline.Centre(i), 0.0
			for j, s := range stances {
				logOdds += gains[j] * s.say(at)
			}
			odds[d][i] = stances[k].say(at) * math.Exp(min(logOdds, 0))
			total[i] += odds[d][i]
		}
	}
	for d, k := range dissenters {
		for i, odd := range odds[d] {
			chance := odd / (1 + total[i])
			odds[d][i] = math.Sqrt(chance) * min(math.Abs(stances[k].offset), 3)
			contested = contested || chance > 0.15
		}
		c.Covariance.AddOuter(1, odds[d])
	}
	return contested
}

// say gives how much an experiment has to say at an energy: 1 within its range, and less beyond.
func (s stance) say(logEnergy float64) float64 {
	return 1 / (1 + square(square(max(s.low-logEnergy, logEnergy-s.high, 0))))
}
