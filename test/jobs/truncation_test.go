package jobs

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

const (
	smallVideo = "-f lavfi -i testsrc2=size=96x64:rate=25:duration=3 "
	// Noise takes so many bytes that a cut is never in the header.
	noise = "-f lavfi -i anoisesrc=sample_rate=48000:duration=6:seed=1 "
)

func (f *fixture) strictly(in Input, out Output) error {
	return Run(f.ctx, f.complete(Job{Inputs: []Input{in}, Outputs: []Output{out}, FailOnDamage: true}))
}

// A copy has no decoder to notice the cut.
func TestACutIsNoticedWithoutDecoding(t *testing.T) {
	const both = smallVideo + noise + "-t 3 "
	for name, options := range map[string]string{
		"in.y4m": smallVideo, "in.gif": smallVideo, "in.apng": smallVideo, "in.ts": both, "in.m2ts": both, "in.avi": both,
		"in.flv": both + "-c:a aac", "in.wmv": both, "in.mxf": both, "in.mkv": both + "-c:v mpeg4 -c:a flac",
		"in.mov": both + "-c:v mjpeg -movflags faststart", "in.dv": smallVideo + "-t 0.4 -s 720x576 -pix_fmt yuv420p",
		"in.wav": noise, "rf64.wav": noise + "-rf64 always", "in.w64": noise, "in.aiff": noise, "in.caf": noise, "in.au": noise,
		"in.flac": noise, "in.oga": noise, "in.mp3": noise, "in.wma": noise, "in.wv": noise,
		"in.mp2": noise, "bare.mp3": noise + "-write_xing 0 -q:a 4", "low.mp3": noise + "-write_xing 0 -ar 11025", "low.mp2": noise + "-ar 24000 -b:a 64k",
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, hwctx.CPU)
			whole := testmedia.Make(t, name, options)
			data, err := os.ReadFile(whole)
			require.NoError(t, err)
			copied := Output{URL: "out", Format: "null", Video: Video{Codec: Copy}, Audio: Audio{Codec: Copy}}
			for _, in := range []Input{{URL: whole}, {URL: whole, Start: 200 * time.Millisecond}} {
				assert.NoError(t, f.strictly(in, copied), "%+v", in)
			}
			for _, percent := range []int{43, 61, 87} {
				f.log.Reset()
				in := Input{URL: f.write(name, data[:len(data)*percent/100|1])}
				assert.NoError(t, f.try(in, copied), percent)
				assert.Regexp(t, name+` is damaged or cut off, and was read up to [1-9]`, f.log.String(), percent)
				assert.ErrorIs(t, f.strictly(in, copied), ErrDamaged, percent)
			}
		})
	}
}

func TestAWholeFileThatCouldNotDeclareItsLengthIsNotDamaged(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	for format, source := range map[string]string{
		"wav": noise, "caf": noise, "au": noise, "flac": noise, "mp3": noise, "oga": noise, "avi": smallVideo, "asf": smallVideo,
		"flv": smallVideo, "matroska": smallVideo, "mpjpeg": smallVideo,
	} {
		piped := f.write("piped", testmedia.FFmpeg(t, source+"-f "+format+" -"))
		assert.NoError(t, f.strictly(Input{URL: piped}, rawOutput()), format)
	}
}

func TestASeekIntoTheMiddleOfAFrameIsNoDamage(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	whole := testmedia.Make(t, "in.vob", smallVideo+noise+"-t 3")
	for start := 300 * time.Millisecond; start < 3*time.Second; start += 400 * time.Millisecond {
		assert.NoError(t, f.strictly(Input{URL: whole, Start: start}, rawOutput()), start)
	}
}

func TestFailOnDamageLeavesTheOldOutputAlone(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	for name := range damageableFiles {
		data := soundFile(t, name)
		assert.NoError(t, f.strictly(Input{URL: f.write(name, data), Start: 700 * time.Millisecond}, rawOutput()), name)

		old := f.write("out.nut", []byte("old"))
		holed := append([]byte{}, data...)
		clear(holed[len(data)/3:][:len(data)/10])
		assert.ErrorIs(t, f.strictly(Input{URL: f.write(name, data[:len(data)*2/3])}, rawOutput()), ErrDamaged, name)
		if name != "in.avi" { // it finds its next packet without a word
			assert.ErrorIs(t, f.strictly(Input{URL: f.write(name, holed)}, rawOutput()), ErrDamaged, name)
		}
		kept, err := os.ReadFile(old)
		require.NoError(t, err)
		assert.Equal(t, "old", string(kept), name)
	}
}
