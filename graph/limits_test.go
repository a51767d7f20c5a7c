package graph_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/graph"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func assertLimit(t *testing.T, err error, want graph.LimitError, what string) {
	t.Helper()
	passed, is := errors.AsType[*graph.LimitError](err)
	if assert.True(t, is, "%.60s: %.300v", what, err) {
		assert.Equal(t, want, *passed, "%.60s", what)
		assert.Contains(t, err.Error(), fmt.Sprintf("the limit %s is %d", want.Limit, want.Max))
	}
}

// sum returns an expression of so many operators, whose value is 1.
func sum(operators int) string { return "1" + strings.Repeat("+0", operators) }

// withInputs gives a job the clip at each of its graph's open inputs.
func withInputs(job gt.Job, clip gt.Clip) gt.Job {
	if description, err := (graph.Parser{Limits: job.Limits}).Parse(job.Graph); err == nil {
		for range description.Inputs() {
			job.Inputs = append(job.Inputs, clip)
		}
	} else {
		job.Inputs = []gt.Clip{clip}
	}
	job.Config.Threads = 1
	return job
}

func TestWhatIsPastADefaultLimitIsRefusedQuickly(t *testing.T) {
	if !underCap(t, 512<<20, 10*time.Second) {
		return
	}
	clip := pattern(t, 1)
	for limit, texts := range map[graph.LimitError][]string{
		{Limit: graph.LimitFrameSide, Max: 16384}: {
			"scale=16386:2", "lavfi.scale=16386:2", "scale=100000:100000", "lavfi.scale=100000:100000", "pad=64:16386", "color=s=2x20000",
			"hue,scale=20000:2,crop=2:2", "tile=300x1", "scale=16000:2,split,hstack", "life=s=30000x30000",
		},
		{Limit: graph.LimitFramePixels, Max: 1 << 27}: {
			"scale=16000:16000", "life=s=16000x16000", "hue,scale=16000:16000,vignette,scale=2:2", "tile=250x250,vignette",
			"nullsrc=s=8000x8000,hqx=2,perspective",
		},
		{Limit: graph.LimitGraphBytes, Max: 1 << 20}: {"null" + strings.Repeat(" ", 1<<20), strings.Repeat("[", 32<<20)},
		{Limit: graph.LimitFilters, Max: 10_000}: {
			strings.Repeat("hflip,", 10_001), "split=2147483647", "split=max", "select=1:n=1e9", "hstack=1G", "concat=n=30000:v=30000",
			"xstack=grid=4000x4000", "split=30000;split=30000",
		},
		{Limit: graph.LimitExpressionDepth, Max: 10_000}: {
			"setpts=" + sum(500_000), "crop=x=" + sum(10_001), "chromakey=similarity=" + sum(500_000), "hue=enable=" + sum(500_000),
			"hflip=enable=" + strings.Repeat("(", 500_000), "drawtext=text='%{e\\:" + sum(500_000) + "}'", "sws_flags=" + sum(500_000) + ";null",
		},
	} {
		for _, text := range texts {
			_, err := withInputs(gt.Job{Graph: text}, clip).Try(t)
			assertLimit(t, err, limit, text)
			assert.ErrorAs(t, err, new(*graph.Error), "%.60s", text)
			assert.Less(t, len(fmt.Sprint(err)), 400, "%.60s", text)
		}
	}
}

func TestWhatIsAtADefaultLimitRuns(t *testing.T) {
	if !underCap(t, 1<<30, 20*time.Second) {
		return
	}
	clip := pattern(t, 1)
	for _, text := range []string{
		"scale=16384:2", "lavfi.scale=2:16384", "null" + strings.Repeat(" ", 1<<20-4), strings.Repeat("null,", 10_000),
		"hue=" + strings.Repeat("s=1:", 1<<17) + "h=0",
	} {
		assert.Len(t, withInputs(gt.Job{Graph: text}, clip).Run(t).Outputs[0].Frames, 1)
	}
	largest := gt.Source(t, "color=s=16384x8192:d=0.04,format=gray")
	assert.Equal(t, 1<<27, len(largest.Frames[0].Plane(0).Row(0))*largest.Frames[0].Plane(0).Rows)

	// Newer versions of libav have a lower bound of their own.
	if _, err := withInputs(gt.Job{Graph: "crop=2:2:x=" + sum(10_000) + ",setpts=" + sum(10_000)}, clip).Try(t); err != nil {
		assert.ErrorAs(t, err, new(*graph.Error))
		assert.NotErrorAs(t, err, new(*graph.LimitError))
	}
}

func TestEachLimitCanBeMoved(t *testing.T) {
	clip := pattern(t, 1)
	for _, c := range []struct {
		limit  graph.Limit
		needed int
		limits func(int) graph.Limits
		text   string
	}{
		{graph.LimitFrameSide, 64, func(n int) graph.Limits { return graph.Limits{FrameSide: n} }, "null"},
		{graph.LimitFrameSide, 20000, func(n int) graph.Limits { return graph.Limits{FrameSide: n} }, "pad=20000:48"},
		{graph.LimitFramePixels, 6400, func(n int) graph.Limits { return graph.Limits{FramePixels: n} }, "hue,pad=100:64,crop=8:8"},
		{graph.LimitGraphBytes, 5, func(n int) graph.Limits { return graph.Limits{GraphBytes: n} }, "hflip"},
		{graph.LimitFilters, 3, func(n int) graph.Limits { return graph.Limits{Filters: n} }, "hflip,hue,null"},
		{graph.LimitExpressionDepth, 4, func(n int) graph.Limits { return graph.Limits{ExpressionDepth: n} }, "hue=s=1+1*(1+1)"},
	} {
		_, err := gt.Job{Graph: c.text, Inputs: []gt.Clip{clip}, Limits: c.limits(c.needed)}.Try(t)
		assert.NoError(t, err, c.text)
		_, err = gt.Job{Graph: c.text, Inputs: []gt.Clip{clip}, Limits: c.limits(c.needed - 1)}.Try(t)
		assertLimit(t, err, graph.LimitError{Limit: c.limit, Max: int64(c.needed - 1)}, c.text)
	}
}

func TestTheFilterThatPassesALimitIsShown(t *testing.T) {
	for _, marked := range []string{"hflip,§scale=200:2", "hue,§scale=200:2,crop=2:2,negate", "negate,§tile=2x1", "color=s=§200x2"} {
		_, err := withInputs(gt.Job{Graph: unmarked(marked), Limits: graph.Limits{FrameSide: 100}}, pattern(t, 1)).Try(t)
		assertFault(t, err, marked, "is too large: the limit frame-side is 100")
	}
}

func TestLimitsHoldWhileAGraphRuns(t *testing.T) {
	small, large := pattern(t, 4), gt.Source(t, "color=s=200x48:d=0.04")
	limits, side := graph.Limits{FrameSide: 100, ExpressionDepth: 8, GraphBytes: 60}, graph.LimitError{Limit: graph.LimitFrameSide, Max: 100}
	_, err := gt.Job{Graph: "scale=64+30*n:48:eval=frame", Inputs: []gt.Clip{small}, Limits: limits}.Try(t)
	assertLimit(t, err, side, "a filter's frames grow")

	s := start(t, gt.Job{Graph: "crop=8:8,hue", Inputs: []gt.Clip{small}, Limits: limits})
	assertLimit(t, s.Send(0, large.Frames[0]), side, "an input's frames grow")
	for target, option := range map[string]string{"crop": "x", "hue": "s"} {
		assertLimit(t, s.SetOptions(target, graph.Set(option, sum(9))), graph.LimitError{Limit: graph.LimitExpressionDepth, Max: 8}, target)
		assertLimit(t, s.SetOptions(target, graph.Set(option, strings.Repeat("0", 61))), graph.LimitError{Limit: graph.LimitGraphBytes, Max: 60}, target)
	}
	s.take(4)
}

func TestCheckSizeAppliesTheDefaults(t *testing.T) {
	assert.NoError(t, graph.Limits{}.CheckSize(16384, 8192))
	assertLimit(t, graph.Limits{}.CheckSize(16384, 8193), graph.LimitError{Limit: graph.LimitFramePixels, Max: 1 << 27}, "")
	assertLimit(t, graph.Limits{FrameSide: 1 << 40}.CheckSize(1<<32, 1<<32), graph.LimitError{Limit: graph.LimitFramePixels, Max: 1 << 27}, "")
	assert.Equal(t, graph.Limits{FrameSide: 16384, FramePixels: 1 << 27, GraphBytes: 1 << 20, Filters: 7, ExpressionDepth: 10_000, BufferedBytes: 4 << 30},
		graph.Limits{Filters: 7}.WithDefaults())
}

func TestFramesThatPileUpInsideLibavfilterAreCounted(t *testing.T) {
	if !underCap(t, 512<<20, 20*time.Second) {
		return
	}
	const budget = 16 << 20
	clip := pattern(t, 1)
	for _, text := range []string{
		"testsrc2,reverse", "testsrc2=s=16x16,scale=1000:1000,reverse", "nullsrc=s=2x2,reverse", "sine,areverse", "loop=-1:1,reverse",
		"tpad=stop=-1,noise=alls=9,reverse", "testsrc2,split[a][b];[b]trim=start=1000000[c];[a][c]hstack", "testsrc2,loop=1:32767,trim=start=1000000",
		"sine=d=0.1,apad,areverse",
	} {
		_, err := withInputs(gt.Job{Graph: text, Limits: graph.Limits{BufferedBytes: budget}}, clip).Try(t)
		assertLimit(t, err, graph.LimitError{Limit: graph.LimitBufferedBytes, Max: budget}, text)
	}
}

func TestFramesAreWeighedWhereTheyWait(t *testing.T) {
	clip, limits := pattern(t, 100), graph.Limits{BufferedBytes: 200_000} // the clip has 460,800 bytes
	for _, text := range []string{"lavfi.scale=8:8,reverse,lavfi.scale=128:96", "[a]lavfi.scale=8:8,reverse[r];[b][r]lavfi.overlay"} {
		assert.Len(t, withInputs(gt.Job{Graph: text, Limits: limits}, clip).Run(t).Outputs[0].Frames, 100, text)
	}
}

func TestAGapThatIsFilledWithOnePictureIsNotBuffering(t *testing.T) {
	clip := gt.Source(t, "testsrc2=s=64x48:r=10:d=0.3,setpts=200*N")
	s := start(t, gt.Job{Graph: "fps=10", Inputs: []gt.Clip{clip}, Limits: graph.Limits{BufferedBytes: 100_000}})
	for range clip.Frames {
		s.sendNext(0) // unasked, as a live input's are
	}
	assert.Equal(t, 400, s.drain())
}

func TestAnEndlessStreamThatLibavfilterSwallowsCanBeCanceled(t *testing.T) {
	clip := pattern(t, 1)
	for _, text := range []string{"color=s=16x16,select=0", "color=s=16x16,hflip,trim=start=1000000000", "sine,aselect=0", "loop=-1:1,select=0"} {
		s := start(t, withInputs(gt.Job{Graph: text}, clip))
		for input := range s.inputs {
			s.sendNext(input)
			s.CloseInput(input)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		_, err := s.Receive(ctx, 0)
		cancel()
		assert.ErrorIs(t, err, context.DeadlineExceeded, text)
	}
}

// shapes gives graphs of about n filters, each of which strains another part.
var shapes = map[string]func(n int) string{
	"native":      func(n int) string { return strings.Repeat("hflip,", n) },
	"libavfilter": func(n int) string { return strings.Repeat("negate,", n) },
	"alternating": func(n int) string { return strings.Repeat("lavfi.vflip,band_hash,", n/2) },
	"fallbacks":   func(n int) string { return "format=rgb24," + strings.Repeat("hflip,band_hash,", n/2-1) },
	"scales":      func(n int) string { return strings.Repeat("scale=16:16,", n) },
	"pairs":       func(n int) string { return strings.Repeat("negate,negate,band_hash,", n/3) },
	"comb":        func(n int) string { return strings.Repeat("hflip,split[out],", n/2) },
	"fused":       func(n int) string { return strings.Repeat("split[a][b];[b]chromakey[k];[a][k]overlay,", n/3) },
	"backwards": func(n int) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, "[l%d]hflip[l%d];", i+1, i)
		}
		return text.String()
	},
	"wide": func(n int) string { return strings.Repeat("[v]hflip;", n) },
}

func TestTimeAndMemoryGrowInStepWithTheGraph(t *testing.T) {
	small, large := 100, 800
	if testenv.IsLong() {
		small, large = 1250, 10_000
	}
	if testenv.Race() {
		t.Skip("the race detector's own time would be measured")
	}
	if !underCap(t, 2<<30, 150*time.Second) {
		return
	}
	clip := gt.Source(t, "testsrc2=s=16x16:r=10:d=0.3,format=yuv420p")
	for name, shape := range shapes {
		run := func(n int) cost {
			return costOf(t, func() {
				t.Run(fmt.Sprint(name, n), func(t *testing.T) {
					result := gt.Job{Graph: shape(n), Inputs: []gt.Clip{clip}}.Run(t)
					require.Len(t, result.Outputs[0].Frames, 3)
				})
			})
		}
		few, many := run(small), run(large)
		t.Logf("%s: %v and %d KiB for %d filters, %v and %d KiB for %d", name, few.time, few.bytes>>10, small, many.time, many.bytes>>10, large)
		// In step is 8 times, and with the square 64.
		assert.Less(t, many.bytes, 12*few.bytes, name)
		if testenv.IsLong() { // small graphs take too little time to compare
			assert.Less(t, many.time, 24*few.time+100*time.Millisecond, name)
		}
	}
}
