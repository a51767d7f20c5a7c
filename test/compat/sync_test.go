package compat_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFlashAndBeepStayTogetherForTenMinutes(t *testing.T) {
	t.Parallel()
	const (
		frameSeconds = 1.0 / 25
		signal       = "between(mod(t,60),50,50.199)"
		// The rate drifts between 1 and 5 frames a second, but no frame of a flash is dropped.
		picture = "color=0x30A038:s=160x96:r=25:d=600,select='" + signal + "+not(mod(n,5+mod(floor(t/7)*3,21)))'," +
			"drawbox=c=white:t=fill:enable='" + signal + "'"
		sound = "aevalsrc='" + signal + "*sin(2000*PI*t)':s=8000:d=600"
	)
	dir := newFolder(t)
	dir.ffmpeg(t, "-filter_complex "+picture+";"+sound+" -fps_mode vfr -c:a pcm_s16le"+h264+" in.mkv")
	dir.ffmpeg(t, "-f lavfi -i color=black:s=160x96 -frames:v 1 black.png")
	for _, device := range devices {
		t.Run(device, func(t *testing.T) {
			dir.gofilter(t, device, "-i in.mkv -i black.png -filter_complex [0:v]chromakey=0x30A038:0.1[k];[1:v][k]overlay out.mp4")

			video, audio := dir.probe(t, "out.mp4")
			brightness := dir.ffmpeg(t, "-i out.mp4 -fps_mode passthrough -vf scale=1:1,format=gray -f rawvideo -")
			require.Len(t, brightness, len(video.frames))
			flashes := onsets(brightness, func(i int) float64 { return video.frames[i].Time })
			beeps := onsets(dir.ffmpeg(t, "-i out.mp4 -f u8 -"), func(i int) float64 {
				return audio.frames[0].Time + float64(i)/float64(audio.SampleRate)
			})

			require.Len(t, flashes, 10)
			require.Len(t, beeps, 10)
			assert.InDeltaSlice(t, flashes, beeps, frameSeconds)
		})
	}
}

// onsets returns the times at which levels first rise high after at least a second of calm.
func onsets(levels []byte, timeOf func(index int) float64) (times []float64) {
	const high = 192
	for i, level := range levels {
		if level > high && (len(times) == 0 || timeOf(i) > times[len(times)-1]+1) {
			times = append(times, timeOf(i))
		}
	}
	return times
}
