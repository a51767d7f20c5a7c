package encode

import (
	"errors"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/secret"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/pipeline/internal/schedule"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestOptionsAreTranslated(t *testing.T) {
	for _, c := range []struct {
		kind    hwctx.Kind
		codec   string
		given   av.Options
		encoder string
		want    av.Options
	}{
		{hwctx.CUDA, "", nil, "h264_nvenc", av.Options{"rc": "vbr", "cq": "23", "b": "0"}},
		{hwctx.CUDA, "hevc", av.Options{"crf": "20", "preset": "slow"}, "hevc_nvenc", av.Options{"rc": "vbr", "cq": "20", "b": "0", "preset": "p5"}},
		{hwctx.CUDA, "h264", av.Options{"b": "1M"}, "h264_nvenc", av.Options{"b": "1M"}},
		{hwctx.CUDA, "h264", av.Options{"crf": "0"}, "h264_nvenc", av.Options{"tune": "lossless"}},
		{hwctx.CUDA, "h264", av.Options{"cq": "0"}, "h264_nvenc", av.Options{"cq": "0", "tune": "lossless"}},
		{hwctx.CUDA, "h264_nvenc", av.Options{"cq": "0"}, "h264_nvenc", av.Options{"cq": "0"}},
		{hwctx.CUDA, "h264_nvenc", nil, "h264_nvenc", av.Options{}},
		{hwctx.CUDA, "h264_nvenc", av.Options{"tune": "zerolatency"}, "h264_nvenc", av.Options{"tune": "ull", "zerolatency": "1", "delay": "0", "bf": "0"}},
		{hwctx.CUDA, "h264", av.Options{"x264-params": "ref=1"}, "libx264", av.Options{"x264-params": "ref=1"}},
		{hwctx.CUDA, "h264", av.Options{"tune": "film"}, "libx264", av.Options{"tune": "film"}},
		{hwctx.CPU, "h264", av.Options{"cq": "19", "preset": "p7"}, "libx264", av.Options{"crf": "19", "preset": "veryslow"}},
		{hwctx.CPU, "h264", av.Options{"preset": "llhp"}, "libx264", av.Options{"preset": "superfast", "tune": "zerolatency"}},
		{hwctx.CPU, "h264", av.Options{"preset": "p4", "tune": "hq"}, "libx264", av.Options{"preset": "medium"}},
		{hwctx.CUDA, "h264_nvenc", av.Options{"preset": "llhq"}, "h264_nvenc", av.Options{"preset": "p7", "tune": "ll"}},
		{hwctx.CPU, "av1", av.Options{"crf": "30", "preset": "fast"}, "libsvtav1", av.Options{"crf": "30", "preset": "9"}},
		{hwctx.CPU, "mpeg4", av.Options{"q": "2"}, "mpeg4", av.Options{"flags": "+qscale", "global_quality": "236"}},
	} {
		t.Run(c.encoder, func(t *testing.T) {
			t.Setenv("SVT_LOG", "1")
			device, err := hwctx.Open(hwctx.Config{Kind: c.kind})
			require.NoError(t, err)
			defer device.Close()
			env := stage.Env{Scope: av.NewScope(slog.New(slog.DiscardHandler), secret.Known{}, nil)}
			defer env.Scope.Close()
			mp4, _ := av.FindOutputFormat("mp4", "")
			e, err := New(Config{Env: env, Device: device, Format: mp4, Codec: c.codec, Options: c.given}, &schedule.Track{Kind: av.VideoStream})
			require.NoError(t, err)
			defer e.Close()
			for err = ErrFellBack; errors.Is(err, ErrFellBack); {
				needs, _ := e.Needs()
				rate := frame.Rational{Num: 30, Den: 1}
				err = e.Open(frame.Format{Width: 192, Height: 108, Pixel: frame.YUV420P, Memory: needs.Memory, TimeBase: timeline.Period(rate)}, rate)
			}
			require.NoError(t, err)

			options, err := e.options()
			require.NoError(t, err)
			assert.Equal(t, c.encoder, e.Name())
			assert.Equal(t, c.want, options)
		})
	}
}

// chooseAmong names the first of a codec's profiles when nothing can encode it.
func TestEachCodecsProfilesStartWithHardware(t *testing.T) {
	names, codecs := map[string]bool{}, map[string]bool{"": true}
	for _, p := range profiles {
		assert.False(t, names[p.name], "%s has two profiles", p.name)
		assert.True(t, codecs[p.standsFor] || p.hardware != nil, p.name)
		names[p.name], codecs[p.standsFor] = true, true
	}
}
