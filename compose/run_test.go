package compose

import (
	"image"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
	"github.com/gofilter/gofilter/pipeline"
)

func TestAProgrammeOnTheSystemsClock(t *testing.T) {
	device := testpicture.Device(t, hwctx.Config{Kind: hwctx.CPU})
	defer testenv.NoteHoldings().AssertNoneAdded(t)
	path := filepath.Join(t.TempDir(), "show.mkv")
	c, err := Open(t.Context(), Config{Width: 64, Height: 36, Device: device, Logger: quiet, Outputs: []pipeline.Output{{URL: path, Duration: 400 * ms}}})
	require.NoError(t, err)
	defer c.Close()
	in := c.AddInput(InputConfig{})
	played := make(chan error)
	go func() { played <- in.Play(t.Context(), pipeline.Input{Format: "lavfi", URL: "testsrc2=s=32x18"}) }()
	require.NoError(t, c.SetScene(Scene{Layers: []Layer{{Content: in, Rect: image.Rect(0, 0, 32, 18)}}}, Fade(time.Second)))
	began := time.Now()
	require.NoError(t, c.Run(t.Context()))
	assert.GreaterOrEqual(t, time.Since(began), 380*ms)
	assert.Len(t, testmedia.Probe(t, path).Streams, 2)
	require.ErrorIs(t, <-played, pipeline.ErrClosed)
	require.ErrorIs(t, c.Run(t.Context()), pipeline.ErrClosed)
	require.ErrorIs(t, c.SetScene(Scene{}, Cut()), pipeline.ErrClosed)
	late := level(0)
	defer late.Release()
	require.ErrorIs(t, c.AddInput(InputConfig{}).Push(t.Context(), late), pipeline.ErrClosed)
	c.Close()
}

func TestAProgrammeThatFallsBehindSkipsPicturesButNoSound(t *testing.T) {
	s := newStudio(t, hwctx.CPU, Config{})
	s.at(2*period-ms, func() { s.pass(time.Second) })
	s.runFor(time.Second + 2*period)
	var numbers []int64
	for _, p := range s.pictures {
		numbers = append(numbers, p.number)
	}
	assert.Equal(t, []int64{0, 1, 19, 20, 21, 22, 23, 24, 25, 26}, numbers)
	assert.EqualValues(t, 17, s.Stats().Skipped)
	assert.Len(t, s.sound, 48*1060)
	assert.Regexp(t, `^[^\n]*skips frames[^\n]*\n$`, s.log.String())
}

func TestAProgrammeWithNoAudio(t *testing.T) {
	s := newStudio(t, hwctx.CPU, Config{NoAudio: true})
	in := s.AddInput(InputConfig{})
	s.show(Cut(), Layer{Content: in})
	s.play(in, testmedia.Make(t, "clip.nut", "-filter_complex color=white:s=32x18:d=0.2;sine=d=0.2"), 0)
	assert.Contains(t, s.lumas(80, 45), whiteLuma)
	assert.Empty(t, s.sound)
	assert.Empty(t, s.log.String())
}

func TestWrongConfigs(t *testing.T) {
	for _, config := range []Config{{Width: 63, Height: 36}, {Width: 64}, {FrameRate: frame.Rational{Num: 30}}, {SampleRate: 11025}, {Channels: "both"}} {
		_, err := Open(t.Context(), config)
		require.ErrorIs(t, err, pipeline.ErrInvalidJob, "%+v", config)
	}
}

func TestAProgrammeWithNoOutputCanBeRecordedLater(t *testing.T) {
	path := filepath.Join(t.TempDir(), "part.mkv")
	clock := &script{end: time.Second}
	c, err := Open(t.Context(), Config{Width: 64, Height: 36, Device: testpicture.Device(t, hwctx.Config{Kind: hwctx.CPU}), Clock: clock, Logger: quiet})
	require.NoError(t, err)
	defer c.Close()
	require.NoError(t, c.SetScene(Scene{Background: white}, Cut()))
	clock.at(300*ms, func() {
		_, err := c.Pipeline().AddOutput(t.Context(), pipeline.Output{URL: path, Duration: 500 * ms, Video: pipeline.Video{Codec: "ffv1"}, Audio: pipeline.Audio{Codec: "flac"}})
		assert.NoError(t, err)
	})
	require.NoError(t, c.Run(t.Context()))
	assert.EqualValues(t, 30, c.Stats().Frames)
	assert.Equal(t, []string{"ffv1", "flac"}, testmedia.Probe(t, path).Codecs())
	assert.Len(t, testmedia.Times(t, path), 15)
	assert.EqualValues(t, whiteLuma, testmedia.Pixels(t, path, "")[0])
}
