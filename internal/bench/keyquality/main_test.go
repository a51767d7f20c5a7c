package main

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/bench/plates"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestGreenscreenHasAtMostSixTenthsOfTheBestChromakeysError(t *testing.T) {
	testenv.Long(t)
	for _, family := range []plates.Family{plates.Studio, plates.Gamma, plates.Sharpened, plates.Motley, plates.Shadowed, plates.PopUp} {
		for _, screen := range plates.Screens {
			t.Run(family.String()+" "+screen.String(), func(t *testing.T) {
				t.Parallel()
				mean, err := defaults.score(io.Discard, family, screen)
				require.NoError(t, err)
				assert.LessOrEqual(t, mean.ours.alpha/mean.peer.alpha, 0.6)
				assert.LessOrEqual(t, mean.ours.composite/mean.peer.composite, 0.8)
				assert.Less(t, mean.ours.flicker, mean.peer.flicker)
			})
		}
	}
}
