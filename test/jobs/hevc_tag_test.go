package jobs

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// makeHEVC returns a file that has its parameter sets before each of two keyframes.
func makeHEVC(t *testing.T, name, size string) string {
	t.Helper()
	return testmedia.Make(t, name, "-f lavfi -i testsrc2=r=10:d=0.6:s=%s -c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=3:open-gop=0", size)
}

func TestHEVCInMP4IsHVC1(t *testing.T) {
	const sequenceParameterSet = "\x42\x01\x01\x01\x60"
	stream, film := makeHEVC(t, "in.ts", "160x64"), makeHEVC(t, "in.mp4", "160x64")
	for name, c := range map[string]struct {
		source, codec, url string
		options            Options
	}{
		"x265":           {film, "libx265", "out.mp4", nil},
		"QuickTime":      {film, "libx265", "out.mov", Options{"x265-params": "repeat-headers=1"}},
		"NVENC":          {film, "hevc_nvenc", "out.mp4", nil},
		"copy of hev1":   {film, Copy, "out.mp4", nil},
		"copy of TS":     {stream, Copy, "out.mp4", nil},
		"fragmented":     {stream, Copy, "out.mp4", Options{"movflags": "frag_keyframe+empty_moov"}},
		"HLS":            {film, "libx265", "out.m3u8", Options{"hls_segment_type": "fmp4"}},
		"HLS, from a TS": {stream, Copy, "out.m3u8", Options{"hls_segment_type": "fmp4"}},
		"DASH":           {stream, Copy, "out.mpd", nil},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, hwctx.CPU)
			if name == "NVENC" {
				f = newSimulatedFixture(t)
			}
			path := f.convert(Input{URL: c.source}, Output{URL: c.url, Video: Video{Codec: c.codec}, Options: c.options})
			if c.url == "out.mpd" {
				assert.Contains(t, string(readFile(t, path)), `codecs="hvc1`)
				path = f.path("joined.mp4")
				require.NoError(t, os.WriteFile(path, append(readFile(t, f.path("init-stream0.m4s")), readFile(t, f.path("chunk-stream0-00001.m4s"))...), 0o600))
			}
			video := f.probe(path).First("video")
			assert.Equal(t, "hvc1", video.Tag)
			assert.Equal(t, 6, video.Frames)
			if c.source == stream && c.url != "out.m3u8" {
				assert.Equal(t, 1, bytes.Count(readFile(t, path), []byte(sequenceParameterSet)), "only the header has them")
			}
			assert.NotContains(t, f.log.String(), "hev1")
		})
	}
}

func TestCopiedHEVCKeepsParameterSetsThatChange(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	source := f.path("joined.ts")
	require.NoError(t, os.WriteFile(source, append(readFile(t, makeHEVC(t, "a.ts", "160x64")), readFile(t, makeHEVC(t, "b.ts", "96x96"))...), 0o600))
	for _, options := range []Options{nil, {"movflags": "frag_keyframe+empty_moov"}} {
		path := f.convert(Input{URL: source}, Output{URL: "out.mp4", Video: Video{Codec: Copy}, Options: options})
		assert.True(t, bytes.Equal(testmedia.Pixels(t, source, ""), testmedia.Pixels(t, path, "")))
	}
	assert.Contains(t, f.log.String(), "hev1")
}

func TestTheUsersTagWins(t *testing.T) {
	f, source := newFixture(t, hwctx.CPU), Input{URL: makeHEVC(t, "in.ts", "160x64")}
	for codec, tag := range map[string]string{Copy: "hev1", "libx265": "hev1", "libx264": "avc3"} {
		path := f.convert(source, Output{URL: "out.mp4", Video: Video{Codec: codec}, PerStream: []StreamSettings{{Specifier: "v", Tag: tag}}})
		assert.Equal(t, tag, f.probe(path).First("video").Tag)
	}
	for _, tag := range []string{"x", "avc1"} {
		out := Output{URL: "bad.mp4", Video: Video{Codec: Copy}, PerStream: []StreamSettings{{Specifier: "v", Tag: tag}}}
		assert.ErrorContains(t, Run(f.ctx, f.complete(Job{Inputs: []Input{source}, Outputs: []Output{out}})), "ag", tag)
	}
}
