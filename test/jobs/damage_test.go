package jobs

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

var damageableFiles = map[string]string{
	"in.mp4":  "-c:v libx264 -preset veryfast -c:a aac -movflags faststart",
	"in.mkv":  "-c:v libx264 -preset veryfast -c:a flac -cluster_time_limit 200",
	"in.ts":   "-c:v mpeg2video -c:a mp2",
	"in.avi":  "-c:v mjpeg -c:a pcm_s16le",
	"in.flv":  "-c:v libx264 -preset veryfast -c:a aac",
	"in.nut":  "-c:v mpeg4 -c:a mp2",
	"in.h264": "-c:v libx264 -preset veryfast",
}

func soundFile(t *testing.T, name string) []byte {
	data, err := os.ReadFile(testmedia.Make(t, name, "-f lavfi -i %s -f lavfi -i %s -g 10 -threads 1 "+damageableFiles[name], testVideo, testAudio))
	require.NoError(t, err)
	return data
}

// framesThatFFmpegFinds does not mind what ffprobe says of the damage, nor how it exits.
func framesThatFFmpegFinds(path string) int {
	output, _ := exec.Command("ffprobe", testmedia.Words("-v quiet -select_streams v:0 -count_frames -show_entries stream=nb_read_frames -of csv=p=0 %s", path)...).Output()
	count, _, _ := strings.Cut(strings.ReplaceAll(string(output), ",", "\n"), "\n")
	frames, _ := strconv.Atoi(count)
	return frames
}

// salvage returns the number of pictures that a job gets out of a file.
func (f *fixture) salvage(name string, data []byte) (int, error) {
	f.log.Reset()
	w := f.newWatcher()
	err := f.try(Input{URL: f.write(name, data)}, w.output(""))
	times := w.times()
	assert.IsNonDecreasing(f.t, times, name)
	return len(times), err
}

func TestATruncatedOrCorruptFileGivesItsFramesAndAWarning(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	for name := range damageableFiles {
		data := soundFile(t, name)
		frames, err := f.salvage(name, data)
		require.NoError(t, err, name)
		assert.Equal(t, 60, frames, name)
		assert.NotContains(t, f.log.String(), "errors in", name)

		holed := append([]byte{}, data...)
		clear(holed[len(data)/3:][:len(data)/10])
		for harm, harmed := range map[string][]byte{"cut off": data[:len(data)*2/3], "with a hole": holed} {
			frames, err := f.salvage(name, harmed)
			require.NoError(t, err, "%s %s", name, harm)
			assert.GreaterOrEqual(t, frames, max(framesThatFFmpegFinds(f.path(name)), 15), "%s %s", name, harm)
			if name != "in.avi" || harm != "with a hole" { // AVI finds its next packet without a word
				assert.Regexp(t, `level=WARN .*errors in (reading|decoding): [1-9]`, f.log.String(), "%s %s", name, harm)
			}
		}
	}
}

func TestTheCountOfErrorsDoesNotDependOnTheDecodersThreads(t *testing.T) {
	f, good, bad := newFixture(t, hwctx.CPU), pngClaiming(t, 1, 1), pngClaiming(t, 60000, 60000)
	pictures := f.write("pictures", slices.Concat(good, bytes.Repeat(slices.Concat(good, good, bad), 200), good))
	// H.264 conceals its errors, and marks the frames reliably only with one thread.
	const startCode, keyPicture = "\x00\x00\x01", "\x00\x00\x01\x65"
	groups := strings.Split(string(soundFile(t, "in.h264")), keyPicture)
	for _, i := range []int{2, 4, 6} {
		picture, rest, _ := strings.Cut(groups[i], startCode)
		groups[i] = picture[:len(picture)/2] + startCode + rest
	}
	damaged := f.write("film.h264", []byte(strings.Join(groups, keyPicture)))

	warning := func(in Input, threads string) string {
		f.log.Reset()
		in.Options = Options{"threads": threads}
		require.NoError(t, f.try(in, rawOutput()))
		return regexp.MustCompile(`errors in decoding: \d+`).FindString(f.log.String())
	}
	for _, threads := range []string{"1", "2", "3", "8"} {
		assert.Equal(t, "errors in decoding: 200", warning(Input{URL: pictures, Format: "png_pipe"}, threads), threads)
		assert.Equal(t, "errors in decoding: 3", warning(Input{URL: damaged}, threads), threads)
	}
}

func TestReadingGoesOnAfterAPacketThatTheFormatRefuses(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	picture := "FRAME\n" + strings.Repeat("x", 4*4*3/2)
	frames, err := f.salvage("in.y4m", []byte("YUV4MPEG2 W4 H4 F25:1\n"+strings.Repeat(picture, 3)+"junk\n"+strings.Repeat(picture, 4)))
	require.NoError(t, err)
	assert.Equal(t, 7, frames)
	assert.Regexp(t, `in.y4m is damaged or cut off, and was read up to 280ms; errors in reading: 1"`, f.log.String())
}

func TestAListWithAMissingFileIsAnErrorAndNotDamage(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	f.write("0.ts", broadcast(t))
	_, err := f.salvage("list.txt", []byte("ffconcat version 1.0\nfile 0.ts\nfile 1.ts\n"))
	assert.ErrorIs(t, err, os.ErrNotExist)
	assert.ErrorContains(t, err, "1.ts")
}

func TestRandomDamageLosesNoMoreThanFFmpegDoes(t *testing.T) {
	testenv.Long(t)
	for name := range damageableFiles {
		f, data := newFixture(t, hwctx.CPU), soundFile(t, name)
		for seed := range uint64(20) {
			random, harmed := rand.New(rand.NewPCG(seed, 0)), append([]byte{}, data...)
			for range 1 + random.IntN(200) {
				const header = 4096
				harmed[header+random.IntN(len(data)-header)] = byte(random.Uint32())
			}
			frames, err := f.salvage(name, harmed)
			assert.NoError(t, err, "%s, seed %d", name, seed)
			assert.GreaterOrEqual(t, frames, framesThatFFmpegFinds(f.path(name)), "%s, seed %d", name, seed)
		}
	}
}
