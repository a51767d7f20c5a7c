package main

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/bench/plates"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestGreenscreenHasAtMostThreeQuartersOfTheBestChromakeysError(t *testing.T) {
	testenv.Long(t)
	for _, screen := range plates.Screens {
		mean, err := defaults.score(io.Discard, screen)
		require.NoError(t, err)
		assert.LessOrEqual(t, mean.ratio(), 0.75, screen)
		assert.Less(t, mean.ours.composite, min(mean.chromakey.composite, mean.despilled.composite), screen)
	}
}
