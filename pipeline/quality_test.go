package pipeline

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
)

func TestOptionsAreTranslated(t *testing.T) {
	for _, c := range []struct {
		kind    hwctx.Kind
		codec   string
		given   Options
		encoder string
		want    av.Options
	}{
		{hwctx.CUDA, "", nil, "h264_nvenc", av.Options{"rc": "vbr", "cq": "23", "b": "0"}},
		{hwctx.CUDA, "hevc", Options{"crf": "20", "preset": "slow"}, "hevc_nvenc", av.Options{"rc": "vbr", "cq": "20", "b": "0", "preset": "p5"}},
		{hwctx.CUDA, "h264", Options{"b:v": "1M"}, "h264_nvenc", av.Options{"b": "1M"}},
		{hwctx.CUDA, "h264", Options{"crf": "0"}, "h264_nvenc", av.Options{"tune": "lossless"}},
		{hwctx.CUDA, "h264", Options{"cq": "0"}, "h264_nvenc", av.Options{"cq": "0", "tune": "lossless"}},
		{hwctx.CUDA, "h264_nvenc", Options{"cq": "0"}, "h264_nvenc", av.Options{"cq": "0"}},
		{hwctx.CUDA, "h264_nvenc", nil, "h264_nvenc", av.Options{}},
		{hwctx.CUDA, "h264_nvenc", Options{"tune": "zerolatency"}, "h264_nvenc", av.Options{"tune": "ull", "zerolatency": "1", "delay": "0", "bf": "0"}},
		{hwctx.CUDA, "h264", Options{"x264-params": "ref=1"}, "libx264", av.Options{"x264-params": "ref=1"}},
		{hwctx.CUDA, "h264", Options{"tune": "film"}, "libx264", av.Options{"tune": "film"}},
		{hwctx.CPU, "h264", Options{"cq": "19", "preset": "p7"}, "libx264", av.Options{"crf": "19", "preset": "veryslow"}},
		{hwctx.CPU, "av1", Options{"crf": "30", "preset": "fast"}, "libsvtav1", av.Options{"crf": "30", "preset": "9"}},
		{hwctx.CPU, "mpeg4", Options{"q:v": "2"}, "mpeg4", av.Options{"flags": "+qscale", "global_quality": "236"}},
	} {
		t.Run(c.encoder, func(t *testing.T) {
			t.Setenv("SVT_LOG", "1")
			f := newFixture(t, c.kind)
			p, err := Open(f.ctx, f.complete(Job{
				Inputs: []Input{lavfi(testVideo)}, Outputs: []Output{{URL: "out.mp4", Video: Video{Codec: c.codec}, Options: c.given}},
			}))
			require.NoError(t, err)
			defer p.Close()

			options, err := p.tracks()[0].encoder.options()
			require.NoError(t, err)
			assert.Equal(t, c.encoder, p.Plan().Encoders[0].Name)
			assert.Equal(t, c.want, options)
		})
	}
}
