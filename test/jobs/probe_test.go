package jobs

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"io"
	"io/fs"
	"slices"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/pipeline"
)

func TestProbeDescribesAnInput(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	tags := f.save("tags.txt", []byte(";FFMETADATA1\ntitle=Film\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=5\ntitle=One\n[CHAPTER]\nTIMEBASE=1/10\nSTART=5\nEND=20\ntitle=Two\n"))
	clip := testmedia.Make(t, "tagged.mp4", "-i %s -i %s -map_metadata 1 -c copy -metadata:s:a language=fra", makeClip(t), tags)
	holdings := testenv.NoteHoldings()
	for _, in := range []Input{{URL: clip}, {Reader: bytes.NewReader(contentsOf(t, clip))}} {
		info, err := pipeline.Probe(f.ctx, in)
		require.NoError(t, err)
		assert.Contains(t, info.Format, "mp4")
		assert.InDelta(t, 2, info.Duration.Seconds(), 0.025)
		assert.Equal(t, "Film", info.Metadata["title"])
		require.Len(t, info.Chapters, 2)
		assert.Equal(t, pipeline.Chapter{Start: time.Second / 2, End: 2 * time.Second, Metadata: map[string]string{"title": "Two"}}, info.Chapters[1])
		require.Len(t, info.Streams, 3)
		video, audio := info.Streams[0], info.Streams[1]
		assert.Equal(t, []any{pipeline.VideoStream, "h264", 192, 108, frame.YUV420P, frame.Rational{Num: 30, Den: 1}},
			[]any{video.Kind, video.Codec, video.Format.Width, video.Format.Height, video.Format.Pixel, video.FrameRate})
		assert.Equal(t, []any{1, pipeline.AudioStream, "aac", 48000, frame.ChannelLayout("mono"), "fra"},
			[]any{audio.Index, audio.Kind, audio.Codec, audio.Format.SampleRate, audio.Format.Channels, audio.Metadata["language"]})
	}
	_, err := pipeline.Probe(f.ctx, Input{URL: f.path("missing.mp4")})
	assert.ErrorIs(t, err, fs.ErrNotExist)
	_, err = pipeline.Probe(f.ctx, Input{Reader: iotest.ErrReader(errOfApplication)})
	assert.ErrorIs(t, err, errOfApplication)
	ctx, cancel := context.WithCancel(f.ctx)
	cancel()
	_, err = pipeline.Probe(ctx, Input{URL: clip})
	assert.ErrorIs(t, err, context.Canceled)
	holdings.AssertNoneAdded(t)
}

func (f *fixture) pictureAt(in Input, at time.Duration) *image.NRGBA {
	f.t.Helper()
	picture, err := pipeline.PictureAt(f.ctx, in, at)
	require.NoError(f.t, err, "%s at %v", in.URL, at)
	return picture.(*image.NRGBA)
}

func TestPictureAtGivesTheFrameThatIsShown(t *testing.T) {
	const ms = time.Millisecond
	f := newFixture(t, hwctx.CPU)
	counter := testmedia.Make(t, "counter.mp4", "-f lavfi -i %s -c:v libx264 -g 15 -crf 5", "color=s=32x32:r=30:d=2,geq=16+3*N:128:128")
	numberOf := func(picture *image.NRGBA) int { return (int(picture.Pix[0])*219/255 + 1) / 3 }
	for _, clip := range []string{
		counter, testmedia.Make(t, "counter.mkv", "-i %s -c copy", counter), testmedia.Make(t, "counter.ts", "-i %s -c copy", counter),
		testmedia.Make(t, "counter.avi", "-i %s -c:v ffv1", counter),
	} {
		for at, want := range map[time.Duration]int{0: 0, 30 * ms: 0, 2 * time.Second / 30: 2, 495 * ms: 14, 500 * ms: 15, 1234 * ms: 37, 1995 * ms: 59} {
			assert.Equal(t, want, numberOf(f.pictureAt(Input{URL: clip}, at)), "%s at %v", clip, at)
		}
		for _, at := range []time.Duration{2 * time.Second, time.Hour} {
			_, err := pipeline.PictureAt(f.ctx, Input{URL: clip}, at)
			assert.ErrorIs(t, err, pipeline.ErrPastEnd, "%s at %v", clip, at)
		}
	}
	data := contentsOf(t, testmedia.Make(t, "slides.mkv", "-i %s -vf %s -fps_mode passthrough", counter, "select='not(mod(n,25))'"))
	for _, reader := range []io.Reader{bytes.NewReader(data), pipeOf(t, data)} {
		assert.Equal(t, 25, numberOf(f.pictureAt(Input{Reader: reader}, 1600*ms)))
	}
	assert.Equal(t, 45, numberOf(f.pictureAt(Input{URL: counter, Start: time.Second}, 500*ms)))
	assert.Equal(t, 45, numberOf(f.pictureAt(Input{URL: counter, Start: time.Second, StartFrom: pipeline.FromEnd}, 500*ms)))
	_, err := pipeline.PictureAt(f.ctx, Input{URL: counter}, -ms)
	assert.ErrorIs(t, err, ErrInvalidJob)
	_, err = pipeline.PictureAt(f.ctx, lavfi("sine"), 0)
	assert.ErrorContains(t, err, "it has no video")
}

func assertPixel(t *testing.T, want [3]int, pixel color.NRGBA, delta float64, name string) {
	t.Helper()
	got := []int{int(pixel.R), int(pixel.G), int(pixel.B)}
	assert.InDeltaSlice(t, want[:], got, delta, name)
}

func TestAPictureIsUprightAndHasItsColours(t *testing.T) {
	f, green := newFixture(t, hwctx.CPU), [3]int{40, 180, 60}
	const marked = "color=0x28b43c:s=640x64:d=0.1,format=rgb24,drawbox=w=32:h=32:c=white:t=fill"
	untagged := testmedia.Make(t, "untagged.mp4", "-f lavfi -i %s -pix_fmt yuv420p -colorspace unknown -bsf:v h264_metadata=matrix_coefficients=2", marked+",scale=out_color_matrix=bt601")
	testmedia.SetDisplayMatrix(t, untagged, [4]int32{0, 1, -1, 0})
	const exif = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	photograph := slices.Insert(contentsOf(t, testmedia.Make(t, "photo.jpg", "-f lavfi -i %s -frames:v 1 -q:v 2", marked)), 2, []byte(exif)...)
	for _, in := range []Input{{URL: untagged}, {Reader: bytes.NewReader(photograph)}} {
		info, err := pipeline.Probe(f.ctx, in)
		require.NoError(t, err)
		assert.Equal(t, frame.Orientation{Degrees: 90}, info.Streams[0].Orientation, in.URL)

		picture := f.pictureAt(in, 0)
		require.Equal(t, image.Pt(64, 640), picture.Rect.Size())
		assertPixel(t, [3]int{255, 255, 255}, picture.NRGBAAt(56, 8), 3, in.URL)
		assertPixel(t, green, picture.NRGBAAt(32, 320), 3, in.URL)
	}

	wide := testmedia.Make(t, "wide.mp4", "-f lavfi -i %s -colorspace bt709", marked+",scale=out_color_matrix=bt709,format=yuv420p,setsar=3/2")
	picture := f.pictureAt(Input{URL: wide}, 0)
	assert.Equal(t, image.Pt(960, 64), picture.Rect.Size())
	assertPixel(t, green, picture.NRGBAAt(500, 32), 3, "BT.709")

	hdr := Input{URL: testmedia.MakeHDR(t, green, testmedia.PQ)}
	shown := testmedia.Pixels(t, f.convert(hdr, Output{URL: "hdr.png", Video: Video{Frames: 1}}), "rgb24")
	assertPixel(t, [3]int{int(shown[0]), int(shown[1]), int(shown[2])}, f.pictureAt(hdr, 0).NRGBAAt(0, 0), 1, "HDR")
}
