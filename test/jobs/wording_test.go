package jobs

import (
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/fault"
)

var flagInMessage = regexp.MustCompile(`(^|[ (])-[a-z]`)

func TestMessagesNameFieldsUnlessTheCommandAsks(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), Input{URL: makeClip(t)}
	for _, c := range []struct {
		in          Input
		out         Output
		field, flag string
	}{
		{clip, Output{URL: "out"}, "or set Format", "or give -f before it"},
		{clip, Output{URL: "out.png"}, "set Video.Frames to 1", "add -frames:v 1"},
		{clip, Output{URL: "out.mp4", Start: time.Hour}, "check Start, Duration and", "check -ss, -t and"},
		{clip, Output{URL: "out.mp4", Streams: []string{"0:s"}}, `"0:s?" in Streams would`, "-map 0:s? would"},
		{clip, Output{URL: "out.mp4", Options: Options{"nosuch": "1"}}, `takes the option "nosuch"`, "takes -nosuch"},
		{clip, Output{URL: "out.mp4", Options: Options{"crf": "99"}}, `refuses the option "crf" 99`, "refuses -crf 99"},
		{clip, Output{URL: "out.mp4", Video: Video{Filter: "split"}}, "Video.Filter takes a graph", "-vf takes a graph"},
		{clip, Output{URL: "out.mp4", Audio: Audio{Codec: Copy, Channels: 2}}, "remove Copy from Audio.Codec", "remove -c:a copy"},
		{clip, Output{URL: "out.opus", Audio: Audio{SampleRate: 44100}}, "take the SampleRate 44100", "take -ar 44100"},
		{Input{URL: clip.URL, Loop: true}, Output{URL: "out.mp4"}, "set Repeat to Forever", "use -stream_loop -1"},
		{Input{URL: "in.yuv"}, Output{URL: "out.mp4"}, `set Format to "rawvideo"`, "give -f rawvideo"},
	} {
		job := f.complete(Job{Inputs: []Input{c.in}, Outputs: []Output{c.out}})
		err := Run(f.ctx, job)
		require.ErrorContains(t, err, c.field)
		assert.NotRegexp(t, flagInMessage, err.Error())
		assert.ErrorContains(t, Run(fault.WithWording(f.ctx, fault.Flags), job), c.flag)
	}
}

func TestSpecifiersSelectTheStreamOfASource(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	for name, complaint := range map[string]string{
		"0": "", "0:v": "", "0:V:0": "", "0:0": "",
		"0:a": "no such stream", "0:v:1": "no such stream", "0:m:title": "no such stream", "0:x": "not a stream specifier",
	} {
		p, err := Open(f.ctx, f.complete(pushedJob(Output{Streams: []string{name}, Frames: ignoreFrame}, newVideoSource(Wait))))
		if complaint != "" {
			assert.ErrorContains(t, err, complaint, name)
			continue
		}
		require.NoError(t, err, name)
		p.Close()
	}
}
