package main

import (
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/bench/plates"
	"github.com/gofilter/gofilter/internal/screen"
)

func TestWhatIsLearntHoldsForCluesAsTheKernelGivesThem(t *testing.T) {
	lessons, err := gather("", []plates.Spec{
		{Family: plates.Assorted, Seed: 1, Width: 160, Height: 90, Frames: 1}, {Screen: plates.Blue, Width: 160, Height: 90, Frames: 1},
	})
	require.NoError(t, err)
	require.Len(t, lessons, 3, "the assorted plate is also enlarged")
	untouched := slices.Clone(lessons)
	for i := range untouched {
		untouched[i].examples = slices.Clone(lessons[i].examples)
	}
	errorOf := func(weights *screen.Weights) float64 {
		return learn(weights, untouched, rand.New(rand.NewPCG(1, 1)), new(screen.Weights))
	}
	assert.Less(t, errorOf(train(lessons, 400, io.Discard)), errorOf(new(screen.Weights))/3)
}
