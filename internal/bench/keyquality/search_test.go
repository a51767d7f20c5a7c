package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/bench/plates"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func generate(t *testing.T, screen plates.Screen, seed int) *plates.Plate {
	t.Helper()
	plate, err := plates.Generate(plates.Spec{Screen: screen, Seed: seed, Width: 256, Height: 144, Frames: 1})
	require.NoError(t, err)
	return plate
}

func TestTheSearchPredictsTheRealFilter(t *testing.T) {
	plate := generate(t, plates.DullGreen, 0)
	s := newSearch(plate)
	for _, key := range []chroma{{110, 104}, {60, 40}, {0, 0}} {
		tuned := s.try(key)
		actual, err := measure(plate, tuned.filter())
		require.NoError(t, err)
		assert.InEpsilon(t, tuned.expected, actual.alpha, 0.01, tuned.filter())
	}
}

// A weak search would flatter our keyer.
func TestAnExhaustiveSearchDoesNoBetter(t *testing.T) {
	testenv.Long(t)
	for _, screen := range plates.Screens {
		for seed := range 4 {
			s := newSearch(generate(t, screen, seed))
			found := s.best()
			assert.Less(t, found.expected, 1.01*s.grid(0, 256, 0, 256, 3)[0].expected, "%s-%d: another colour", screen, seed)

			delete(s.tried, found.key)
			s.try(found.key)
			least := s.costs.of(found.ramp)
			for low := lowestBin; low <= s.costs.last; low++ {
				for high := low; high <= s.costs.last; high++ {
					least = min(least, s.costs.of(ramp{low, high}))
				}
			}
			assert.InEpsilon(t, least, s.costs.of(found.ramp), 0.005, "%s-%d: another ramp", screen, seed)
		}
	}
}

func TestAKeyThatRemovesNothingScoresTheScreensShare(t *testing.T) {
	plate := generate(t, plates.Blue, 1)
	opaque, err := measure(plate, "format=yuva420p")
	require.NoError(t, err)
	var covered meanError
	for _, alpha := range plate.Alpha {
		covered.add(int(alpha))
	}
	assert.InEpsilon(t, 255-covered.value(), opaque.alpha, 0.02)
	assert.Greater(t, opaque.composite, 20.0)
}

func TestFlickerIsTheErrorOfChange(t *testing.T) {
	plate, err := plates.Render(plates.Spec{Seed: 1, Width: 64, Height: 36, Frames: 3, Still: true})
	require.NoError(t, err)
	steady, err := measure(plate, "format=yuva420p")
	require.NoError(t, err)
	blinking, err := measure(plate, "format=yuva420p,lutyuv=a=155:enable='eq(n,1)'")
	require.NoError(t, err)
	assert.Zero(t, steady.flicker)
	assert.InDelta(t, 100, blinking.flicker, 0.01)
	assert.Greater(t, steady.edge, 3.0)
}
