package jobs

import (
	"bytes"
	"context"
	"log"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/avuser"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/pipeline"
)

func TestAnApplicationTakesTheLogOfItsOwnCalls(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	damaged := contentsOf(t, testmedia.Make(t, "clip.h264", "-f lavfi -i %s -preset veryfast -g 15", testVideo))
	for i := len(damaged) / 2; i < len(damaged); i += 97 {
		damaged[i] = 0xAA
	}
	var general sharedLog
	defer log.SetOutput(log.Writer())
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&general, nil)))
	said := 0
	run := func() string {
		f.log.Reset()
		f.convert(Input{Reader: bytes.NewReader(damaged), Options: Options{"threads": "2"}}, Output{Packets: func(context.Context, Packet) error {
			avuser.Say()
			said++
			return nil
		}})
		return f.log.String()
	}

	avuser.TakeLog()
	defer pipeline.RestoreLog()
	ofJob := run()
	assert.Contains(t, ofJob, "source=h264", "from the decoder's own threads")
	assert.Contains(t, ofJob, "had errors in decoding")
	assert.NotContains(t, ofJob+general.String(), avuser.Line)
	err := f.try(lavfi(testVideo), Output{URL: "out.mp4", Options: Options{"preset": "nonsense"}})
	assert.ErrorContains(t, err, "nonsense", "only the log says that")
	own, others := avuser.Heard()
	assert.Equal(t, []int{said, 0}, []int{own, others})

	pipeline.RestoreLog()
	avuser.Say()
	assert.Contains(t, general.String(), avuser.Line)
	own, _ = avuser.Heard()
	assert.Equal(t, said, own)
}
