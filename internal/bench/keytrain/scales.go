package main

import (
	"math"

	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/screen"
)

// scales are what was taken from the lessons to make them easier to learn from.
type scales struct {
	means, deviations [kernel.Clues]float32
	conditions        screen.Conditions
}

// standardize gives each clue and condition a mean of 0, and each clue a deviation of 1.
func standardize(lessons []lesson) (s scales) {
	var sums, squares [kernel.Clues]float64
	var count float64
	for _, l := range lessons {
		for i, condition := range l.conditions {
			s.conditions[i] += condition / float32(len(lessons))
		}
		for _, e := range l.examples[:run] {
			for i, clue := range e.clues {
				sums[i], squares[i] = sums[i]+float64(clue), squares[i]+float64(clue*clue)
			}
			count++
		}
	}
	for i := range sums {
		mean := sums[i] / count
		s.means[i], s.deviations[i] = float32(mean), float32(math.Sqrt(squares[i]/count-mean*mean+1e-4))
	}
	for n := range lessons {
		s.apply(&lessons[n])
	}
	return s
}

func (s *scales) apply(l *lesson) {
	for i := range l.conditions {
		l.conditions[i] -= s.conditions[i]
	}
	for e := range l.examples {
		for i, clue := range &l.examples[e].clues {
			l.examples[e].clues[i] = (clue - s.means[i]) / s.deviations[i]
		}
	}
}

// foldInto makes weights take clues and conditions as they come.
func (s *scales) foldInto(weights *screen.Weights) {
	for n := range weights {
		first := &weights[n].First
		for i := range kernel.Clues {
			for unit := range first[i] {
				first[i][unit] /= s.deviations[i]
				first[kernel.Clues][unit] -= first[i][unit] * s.means[i]
			}
		}
	}
	var none screen.Conditions
	for i, mean := range s.conditions {
		none[i] = -mean
	}
	weights[0] = weights.Under(none)
}
