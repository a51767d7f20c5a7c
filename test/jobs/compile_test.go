package jobs

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// traceDriver returns a function that gives the driver's calls since it was last called.
func (f *fixture) traceDriver() func() []byte {
	path := f.path("calls")
	testenv.Use(f.t, testenv.Trace(path))
	return func() []byte {
		calls, err := os.ReadFile(path)
		require.NoError(f.t, err)
		require.NoError(f.t, os.Truncate(path, 0))
		return calls
	}
}

func TestKernelsAreCompiledBeforeTheFirstFrame(t *testing.T) {
	const rgb, yuv = "testsrc=size=192x108:duration=0.1,format=bgr0", testVideo
	for filters, source := range map[string]string{
		"colorconv": rgb, "band_hash,colorconv": rgb, "band_hash": yuv, "greenscreen": yuv, "chromakey=red:0.1": yuv,
		"split[a][b];[b]chromakey=red:0.1[k];[a][k]overlay": yuv, "split[a][b];[b]greenscreen[k];[a][k]overlay": yuv,
		"split,overlay=8:8": yuv, "scale=200:120": yuv, "hflip": yuv, "colorconv=format=p010": yuv,
	} {
		t.Run(filters, func(t *testing.T) {
			f := newSimulatedFixture(t)
			calls := f.traceDriver()
			f.convert(lavfi(source), Output{URL: "out.mp4", Video: Video{Codec: "hevc", Filter: filters, Frames: 2}})

			// The first upload of a picture is the first use of a second stream.
			starting, running, uploaded := bytes.Cut(calls(), []byte("cuStreamCreate"))
			require.True(t, uploaded)
			assert.Contains(t, string(starting), "cuModuleLoadData")
			assert.NotContains(t, string(running), "cuModuleLoadData")
		})
	}
}

func TestALiveJobCompilesNothingOnceItIsOpen(t *testing.T) {
	f := newSimulatedFixture(t)
	calls := f.traceDriver()
	format := frame.Format{Width: 192, Height: 108, Pixel: frame.BGRX}
	source := NewSource(SourceConfig{Format: format, FrameRate: rate(30)})
	out := Output{URL: "out.mp4", Video: Video{Filter: "band_hash,colorconv,greenscreen"}}
	p, err := Open(f.ctx, f.complete(Job{Inputs: []Input{{Source: source}}, Outputs: []Output{out}}))
	require.NoError(t, err)
	defer p.Close()
	assert.Contains(t, string(calls()), "cuModuleLoadData")

	go func() {
		defer source.Close()
		assert.NoError(t, source.PushBytes(f.ctx, make([]byte, 192*108*4), nil))
	}()
	require.NoError(t, p.Run(f.ctx))
	running := string(calls())
	assert.Contains(t, running, "cuLaunchKernel")
	assert.NotContains(t, running, "cuModuleLoadData")
}
