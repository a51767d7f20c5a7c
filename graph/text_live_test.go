package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestChangedTextIsAsIfItHadBeenWrittenSo(t *testing.T) {
	const before = 3
	clip := pattern(t, before+2)
	for _, c := range []struct{ written, key, value string }{
		{"text=a", "fontcolor", "red@0.5"}, {"text=a", "text", "%{n}"}, {"text=%{n}", "box", "1"}, {"text=a:box=1", "boxcolor", "black"},
		{`timecode='00\:00\:00\:00':r=10`, "shadowx", "3"}, {`timecode='00\:00\:00\:00':r=10:fontcolor=white`, "borderw", "1"},
		{"text=%{n}:enable=0", "enable", "1"}, {"text=a", "enable", "eq(n,4)"},
	} {
		want := gt.Job{Graph: "drawtext=" + c.written + ":" + c.key + "=" + graph.Quote(c.value), Inputs: []gt.Clip{clip}}.Run(t).Outputs[0]
		s := start(t, gt.Job{Graph: "drawtext=" + c.written, Inputs: []gt.Clip{clip}})
		s.take(before)
		require.Error(t, s.SetOptions("drawtext", graph.Set("x", "wide")))
		require.NoError(t, s.SetOptions("drawtext", graph.Set(c.key, c.value)))
		s.take(2)
		assert.Equal(t, want.Hashes()[before:], s.out.Hashes()[before:], "%+v", c)
	}
}

func TestTextCountsOnWhenItBeginsToShowNumbersLate(t *testing.T) {
	const before = 1100
	const source = "color=s=48x16,format=yuv420p,drawtext=fontcolor=white:start_number=7:text="
	want := gt.Job{Graph: source + "1107", Limit: 1}.Run(t).Outputs[0]
	s := start(t, gt.Job{Graph: source + "a"})
	s.take(before)
	require.NoError(t, s.SetOptions("drawtext", graph.Set("text", "%{n}")))
	s.take(1)
	assert.Equal(t, want.Hashes(), s.out.Hashes()[before:])
}

func TestTextGoesToTheGPUOnlyWhenItChanges(t *testing.T) {
	config := graph.Config{Device: gt.Device(t, hwctx.CUDA), Placement: graph.OnCUDA}
	onGPU := config
	onGPU.Outputs = []graph.Output{{Memory: frame.CUDA}}
	clip := gt.Job{Graph: "hflip", Inputs: []gt.Clip{pattern(t, 6)}, Config: onGPU}.Run(t).Outputs[0]
	traffic := func(options string, frames int) testenv.Counters {
		before := testenv.ReadCounters(t)
		gt.Job{Graph: "drawtext=" + options, Inputs: []gt.Clip{clip}, Config: onGPU, Limit: frames}.Run(t)
		return testenv.ReadCounters(t).Since(before)
	}
	for options, changes := range map[string]bool{"text=a:box=1": false, "text=a:x=trunc(t/100)": false, "text=%{n}": true} {
		first, all := traffic(options, 1), traffic(options, 6)
		assert.Zero(t, all.BytesDownloaded, options)
		assert.Equal(t, changes, all.BytesUploaded > first.BytesUploaded, options)
	}
}
