package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// keepingFrom is for a receiver that discards the frames before one.
func keepingFrom(number int64) graph.Config {
	return graph.Config{Outputs: []graph.Output{{Keeps: func(f *frame.Frame) bool { return f.PTS() >= number }}}}
}

// A stream whose start is dropped must give what it does if it never had that start.
func TestTheFirstFrameThatArrivesSetsTheFormat(t *testing.T) {
	clips := parts(t, "32x24", "96x64", "32x24", "48x64")
	logo := gt.Source(t, "color=red@0.5:s=16x16:d=0.04,format=rgba")
	logo.Still = true
	const cut = "trim=start=0.4"
	for text, others := range map[string][]gt.Clip{
		cut: nil, "select='gte(t,0.4)',hflip": nil, "negate," + cut + ",setpts=PTS-STARTPTS,scale=iw/2:ih/2": nil,
		cut + ",hqdn3d": nil, cut + ",tmix,fps=10,transpose,tblend=average": nil, cut + ",zoompan=d=2:s=64x48:fps=20": nil,
		cut + ",tmix,split[a][b];[b]reverse[r];[a][r]hstack":                                  nil,
		"[0]" + cut + "[a];[a][1]overlay=W-w:H-h:enable='gt(w,50)',hflip":                     {logo},
		"split[a][b];[a]trim=0.4:0.6[c];[b]trim=0.6,setpts=PTS-STARTPTS[d];[c][d]concat,tmix": nil,
	} {
		job := gt.Job{Graph: text, Inputs: append([]gt.Clip{joined(clips)}, others...), Config: keepingFrom(0)}
		got := job.RunOnBoth(t).Outputs[0]
		job.Inputs[0] = joined(clips[1:])
		want := job.Run(t).Outputs[0]
		assert.Equal(t, want.Hashes(), got.Hashes(), text)
		assert.Equal(t, want.Milliseconds(), got.Milliseconds(), text)
	}
}

func TestFramesThatTheReceiverDiscardsDoNotSetTheFormat(t *testing.T) {
	clips := parts(t, "32x24,format=gray", "48x64", "96x64,format=yuv422p10", "32x24,format=gray")
	for _, text := range []string{"null", "fps=10,hflip"} {
		got := gt.Job{Graph: text, Inputs: []gt.Clip{joined(clips)}, Config: keepingFrom(2 * framesInPart)}.RunOnBoth(t).Outputs[0]
		assert.Equal(t, gt.Filter(t, text, joined(clips[2:])).Hashes(), got.Hashes()[2*framesInPart:], text)
	}
}

func TestThePlannedFormatStaysWhereItMust(t *testing.T) {
	clip := joined(parts(t, "64x48", "32x24"))
	assert.Equal(t, 64, gt.Filter(t, "trim=start=0.4,tmix", clip).Frames[0].Format().Width, "the receiver goes by the plan")
	refusing := gt.Job{Graph: "trim=start=0.4,lavfi.crop=60:40:mod(n\\,4)", Inputs: []gt.Clip{clip}, Config: keepingFrom(0)}
	assert.Equal(t, 60, refusing.Run(t).Outputs[0].Frames[0].Format().Width)
}

func TestAStreamThatIsCutToAnotherSizeStaysOnTheGPU(t *testing.T) {
	device, clips := gt.Device(t, hwctx.CUDA), parts(t, "32x24", "96x64", "32x24")
	for i := range clips {
		clips[i] = asDecoded(t, device, clips[i], frame.NV12)
	}
	output := nvenc
	output.Keeps = func(*frame.Frame) bool { return true }
	job := gt.Job{Graph: "trim=start=0.4,hflip", Inputs: []gt.Clip{joined(clips)}, Config: graph.Config{Device: device, Outputs: []graph.Output{output}}}
	before := testenv.ReadCounters(t)
	out := job.Run(t).Outputs[0]
	assert.Equal(t, 96, out.Frames[2*framesInPart-1].Format().Width)
	assert.Zero(t, testenv.ReadCounters(t).Since(before).BytesDownloaded)
}
