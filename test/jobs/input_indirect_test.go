package jobs

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func TestAFileThatAnInputOrAGraphNamesIsNeverOverwritten(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	clip, list := f.path("it's.ts"), f.path("list.txt")
	testmedia.FFmpeg(t, "-f lavfi -i %s -frames:v 3 %s", testVideo, clip)
	require.NoError(t, os.WriteFile(list, []byte("# parts\r\nfile 'it'\\''s.ts'\r\n"), 0o600))
	movie := "movie=" + graph.Quote(clip)
	for name, c := range map[string]struct {
		job    Job
		filter string
	}{
		"a list":        {job: Job{Inputs: []Input{{URL: list, Format: "concat", Options: Options{"safe": "0"}}}}},
		"joined files":  {job: Job{Inputs: []Input{{URL: "concat:" + clip + "|" + clip}}}},
		"a lavfi input": {job: Job{Inputs: []Input{lavfi(movie)}}},
		"a graph":       {job: Job{Graphs: []string{"movie=loop=1:filename=" + graph.Quote(clip)}}},
		"a filter":      {Job{Inputs: []Input{lavfi(testVideo)}}, movie + "[top];[in][top]overlay"},
	} {
		run := func(url string) error {
			c.job.Device, c.job.Logger = f.device, f.complete(Job{}).Logger
			c.job.Outputs = []Output{{URL: url, Overwrite: true, Video: Video{Filter: c.filter}}}
			return Run(f.ctx, c.job)
		}
		assert.ErrorContains(t, run(clip), "it is also an input", name)
		assert.NoError(t, run(f.path("other.ts")), name)
	}
}

func TestTheGraphOfALavfiInputIsHeldToTheLimits(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	run := func(text string) error {
		return Run(f.ctx, f.complete(Job{Inputs: []Input{lavfi(text)}, Outputs: []Output{{URL: "out.nut"}}}))
	}
	assertPastLimit(t, run("color,scale=20000:2,scale=2:2"), graph.LimitFrameSide, "20000x2")
	deep := run("color,setpts=1" + strings.Repeat("+0", 400_000))
	assertPastLimit(t, deep, graph.LimitExpressionDepth, "400000 deep")
	assert.Less(t, len(deep.Error()), 400)
}
