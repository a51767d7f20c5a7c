package jobs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/png"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func assertPastLimit(t *testing.T, err error, limit graph.Limit, text string) {
	t.Helper()
	if passed, ok := errors.AsType[*graph.LimitError](err); assert.True(t, ok, "%s: %v", text, err) {
		assert.Equal(t, limit, passed.Limit, text)
		assert.ErrorContains(t, err, text)
	}
}

// pngClaiming returns a picture of one pixel whose header gives another size.
func pngClaiming(t *testing.T, width, height uint32) []byte {
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, image.NewNRGBA(image.Rect(0, 0, 1, 1))))
	header := file.Bytes()[12:]
	binary.BigEndian.PutUint32(header[4:], width)
	binary.BigEndian.PutUint32(header[8:], height)
	binary.BigEndian.PutUint32(header[17:], crc32.ChecksumIEEE(header[:17]))
	return file.Bytes()
}

func TestAHugePictureIsRefusedBeforeItTakesMemory(t *testing.T) {
	alone(t, func() {
		f := newFixture(t, hwctx.CPU)
		raw := func(size string) Input {
			return Input{URL: f.write("in.raw", grey(0)), Options: Options{"video_size": size}, Format: "rawvideo"}
		}
		for size, refused := range map[string]struct {
			in    Input
			limit graph.Limit
		}{
			"16000x16000": {Input{URL: f.write("a.png", pngClaiming(t, 16000, 16000))}, graph.LimitFramePixels},
			"60000x60000": {Input{URL: f.write("b.png", pngClaiming(t, 60000, 60000))}, graph.LimitFrameSide},
			"15000x15000": {Input{URL: f.write("c.y4m", []byte("YUV4MPEG2 W15000 H15000 F25:1\nFRAME\n"))}, graph.LimitFramePixels},
			"16386x2":     {raw("16386x2"), graph.LimitFrameSide},
			"14000x14000": {raw("14000x14000"), graph.LimitFramePixels},
			"13000x13000": {lavfi("color=size=13000x13000"), graph.LimitFramePixels},
			"50000x50000": {Input{Source: NewSource(SourceConfig{Format: frame.Format{Width: 50000, Height: 50000, Pixel: frame.BGRA}})}, graph.LimitFrameSide},
		} {
			assertPastLimit(t, f.try(refused.in, rawOutput()), refused.limit, size)
		}
		assert.Less(t, peakMiB(t), 250.0)
	})
}

func TestTheLimitOnSizeIsExactAndHoldsInMidStream(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	encoded := func(size, frames string) []byte {
		return testmedia.FFmpeg(t, "-f lavfi -i testsrc2=size=%s -frames:v %s -c:v libx264 -preset ultrafast -f h264 -", size, frames)
	}
	small := encoded("100x50", "3")
	try := func(in Input, limits graph.Limits) error {
		return Run(f.ctx, f.complete(Job{Inputs: []Input{in}, Outputs: []Output{rawOutput()}, Limits: limits}))
	}
	limits := graph.Limits{FrameSide: 100, FramePixels: 5000}
	in := Input{URL: f.write("small.h264", small)}
	require.NoError(t, try(in, limits))
	assertPastLimit(t, try(in, graph.Limits{FrameSide: 99}), graph.LimitFrameSide, "100x50")
	assertPastLimit(t, try(in, graph.Limits{FramePixels: 4999}), graph.LimitFramePixels, "100x50")
	for _, size := range []string{"128x64", "1600x1200"} {
		grows := Input{URL: f.write("grows.h264", slices.Concat(small, encoded(size, "3"))), Options: Options{"probesize": "32"}}
		assertPastLimit(t, try(grows, limits), graph.LimitFrameSide, size)
	}

	source := NewSource(SourceConfig{Format: smallBGRA})
	f.pushImage(source, image.Pt(101, 2), image.White)
	assertPastLimit(t, try(Input{Source: source}, limits), graph.LimitFrameSide, "101x2")
}

func TestOneHeaderThatClaimsTooMuchIsDamage(t *testing.T) {
	f, good := newFixture(t, hwctx.CPU), pngClaiming(t, 1, 1)
	in := Input{URL: f.write("in", slices.Concat(good, good, pngClaiming(t, 60000, 60000), good)), Format: "png_pipe"}
	assert.Equal(t, 3, f.probe(f.convert(in, rawOutput())).First("video").Frames)
	assert.Contains(t, f.log.String(), "had errors in decoding: 1\"")
}

func TestPacketsThatWaitAreLimited(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	// The sound is wanted first, and all of the pictures lie before it in the file.
	clip := testmedia.Make(t, "in.nut", "-f lavfi -i color=size=640x360:duration=2 -itsoffset 2 -f lavfi -i sine=duration=0.1 -c:v rawvideo -c:a pcm_s16le")
	job := Job{Inputs: []Input{{URL: clip}}, Outputs: []Output{{URL: "out.nut", Video: Video{Codec: Copy}, Audio: Audio{Codec: "pcm_s16le"}}}}
	job = f.complete(job)
	require.NoError(t, Run(f.ctx, job))
	job.Limits.BufferedBytes = 14 << 20
	assertPastLimit(t, Run(f.ctx, job), graph.LimitBufferedBytes, "open it as two inputs")
}
