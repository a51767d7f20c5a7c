package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/graph"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

func TestALiveChangeOfEqGivesLibavfiltersFrames(t *testing.T) {
	clip := gt.Source(t, "testsrc2=s=64x48:r=10:d=0.8,format=yuv420p")
	for options, change := range map[string]graph.Option{
		"brightness=n/20":                          graph.Set("contrast", 1.5),
		"brightness='st(0,ld(0)+0.05)':eval=frame": graph.Set("gamma", 2),
		"gamma=2":      graph.Set("gamma_r", 1.5),
		"saturation=2": graph.Set("brightness", "t"),
	} {
		run := func(name string, config graph.Config) []string {
			s := start(t, gt.Job{Graph: name + "=1.1," + name + "@e=" + options, Inputs: []gt.Clip{clip}, Config: config})
			s.take(3)
			require.NoError(t, s.SetOptions("eq@e", change))
			s.take(4)
			return s.out.Digest()
		}
		want := run("lavfi.eq", graph.Config{})
		onEveryRoute(t, options, func(t *testing.T, config graph.Config) { assert.Equal(t, want, run("eq", config)) })
	}
}

func TestANativeFilterNeverTakesAFilePositionThatItLacks(t *testing.T) {
	clip := gt.Source(t, "testsrc2=s=64x48:r=10:d=0.3,format=yuv420p")
	s := start(t, gt.Job{Graph: "eq=1.2:eval=frame", Inputs: []gt.Clip{clip}})
	for _, option := range []string{"brightness", "enable"} {
		assert.ErrorContains(t, s.SetOptions("eq", graph.Set(option, "gt(pos,9000)")), "the variables are")
	}
	_, err := gt.Job{Graph: "greenscreen=enable='gt(pos,9000)'", Inputs: []gt.Clip{clip}}.Try(t)
	assert.ErrorContains(t, err, "the variables are t, n, w, h)")
}
