package jobs

import (
	"errors"
	"fmt"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/loopback"
)

// everyWord is all that a program could print of an error and of those that it wraps.
func everyWord(err error) string {
	if err == nil {
		return ""
	}
	text := fmt.Sprintf("%v %+v %#v ", err, err, err) + everyWord(errors.Unwrap(err))
	if several, is := err.(interface{ Unwrap() []error }); is {
		for _, one := range several.Unwrap() {
			text += everyWord(one)
		}
	}
	if fault, is := errors.AsType[*graph.Error](err); is {
		text += fault.Graph + everyWord(fault.Err)
	}
	return text
}

func TestNoSecretIsReturnedOrLogged(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), Input{URL: makeClip(t)}
	logger := slog.New(slog.NewTextHandler(&f.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	file, host := []Output{{URL: "out.mp4"}}, loopback.Refusing(t)
	for _, url := range []string{"http://zq:z zq@" + host + "/a.ts?k=zq", "rtmp://" + host + "/live/zq", "async:http://zq@" + host + "/"} {
		for i, job := range []Job{
			{Inputs: []Input{{URL: url}}, Outputs: file},
			{Inputs: []Input{{URL: url, Start: -1}}, Outputs: file},
			{Inputs: []Input{lavfi("movie=" + graph.Quote(url))}, Outputs: file},
			{Inputs: []Input{clip}, Outputs: []Output{{URL: url, Format: "mpegts"}}},
			{Inputs: []Input{clip}, Outputs: []Output{{URL: url, Format: "mpegts", Options: Options{"nosuch": "1"}}}},
			{Inputs: []Input{clip}, Outputs: []Output{{URL: "[f=mpegts]" + url, Format: "tee", Streams: []string{"0:v"}, Video: Video{Codec: Copy}}}},
			{Graphs: []string{"movie=" + graph.Quote(url)}, Outputs: file},
			{Graphs: []string{"movie=" + graph.Quote(url) + ",hflop"}, Outputs: file},
		} {
			job = f.here(job)
			job.Logger = logger
			p, err := Open(f.ctx, job)
			if err == nil {
				assert.NotContains(t, p.Plan().String()+string(p.Plan().JSON())+p.Plan().Graphviz(), "zq")
				assert.NotContains(t, everyWord(p.SetOptions("scale", graph.Option{Name: "w", Value: url})), "zq")
				err = p.Run(f.ctx)
				p.Close()
			}
			require.Error(t, err)
			assert.NotContains(t, everyWord(err), "zq", "job %d with %s", i, url)
		}
		_, err := OpenMuxer(f.ctx, MuxerConfig{URL: url, Format: "mpegts", Logger: logger})
		require.Error(t, err)
		assert.NotContains(t, everyWord(err), "zq")
	}
	assert.NotContains(t, f.log.String(), "zq")
}
