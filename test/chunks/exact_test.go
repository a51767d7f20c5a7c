package chunks

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

var (
	inputs = []string{"open.mp4", "variable.mkv", "fields.ts", "hevc.mov", "untimed.avi", "hidden.webm", "bare.h264", "program.vob"}
	// On RGB, libavfilter's filter runs in place of the native one.
	counting = []string{
		"fade=in:20:150", "fade=out:st=4:d=5", "fade=out:st=5.5:n=60", "format=rgb24,fade=in:60:70", "format=rgb24,fade=out:st=3.5:n=40",
		`drawtext=text='%{pts\:hms}_%{n}':x=mod(n\,50):fontcolor=white`, `drawtext=timecode='01\:00\:00\:00':r=30:fontcolor=white`,
		`format=rgb24,drawtext=timecode='01\:00\:00\:00':r=30:text='%{n}':fontsize=9:fontcolor=white`,
		"hue=h=n", "lavfi.hue=h=n+t", "rotate=n/100", "crop=64:40:mod(n\\,30):t", "eq=brightness=sin(n/9)/4:eval=frame", "format=yuv420p,vignette=PI/5+n/900:eval=frame",
		"negate=enable='lt(mod(n,10),5)'", "lutyuv=y=negval:enable='gt(n,100)'", "geq=lum='mod(p(X,Y)+N,256)':cb=128:cr=128",
	}
	timing = []string{
		"yadif", "yadif=1", "bwdif", "lavfi.yadif=1", "fps=24", "fps=50:round=up", "fps=7:start_time=0", "framestep=3", "select='not(mod(n,3))'",
		"trim=start=1:duration=9,setpts=PTS-STARTPTS", "trim=start_frame=12:end_frame=170", "setpts=N/25/TB", "setpts=1.5*PTS", "setpts=0.7*PTS,fps=25",
		"tmix=frames=4", "tblend=average", "scale=64:40", "settb=1/600",
	}
	inputOptions  = []string{"", "", "", "-ss 1.21", "-t 10.5", "-copyts", "-itsoffset 2", "-stream_loop 1"}
	outputOptions = []string{"", "", "", "-r 25", "-r 12 -fps_mode vfr", "-fps_mode cfr", "-ss 1.5", "-t 7.3", "-shortest", "-af aecho,atempo=1.3 -shortest"}
)

func TestSeededJobsGiveThePlainRunsFramesTimesAndSamples(t *testing.T) {
	seeds := graphtest.Seeds(len(counting))
	if testenv.IsLong() {
		seeds *= 2
	}
	for seed := range seeds {
		random := rand.New(rand.NewPCG(uint64(seed), 19))
		pick := func(choices []string) string { return choices[random.IntN(len(choices))] }
		filters := []string{timing[seed%len(timing)], counting[seed%len(counting)]}
		if seed >= len(timing) {
			filters = append(filters, pick(counting), pick([]string{"null", "bwdif", "fps=20", "setpts=PTS+1/TB"}))
			random.Shuffle(len(filters), func(i, j int) { filters[i], filters[j] = filters[j], filters[i] })
		}
		line := fmt.Sprintf("%s -i %s -vf %s %s", pick(inputOptions), inputs[seed%len(inputs)], strings.Join(filters, ","), pick(outputOptions))
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			t.Log(line)
			said := newPlace(t).both(line+lossless, "nut", 1+random.Float64())
			if !strings.Contains(said, "no room for two chunks") || seed < len(timing) { // several filters may leave very little
				requireCut(t, said)
			}
		})
	}
}

func TestGraphsOfSeveralStreamsAreExact(t *testing.T) {
	for name, line := range map[string]string{
		"a source below":        "-i variable.mkv -filter_complex color=blue:120x80:r=25[b];[b][0:v]overlay=x=n/10:shortest=1",
		"a looped logo":         "-i open.mp4 -loop 1 -i logo.png -filter_complex [1]format=rgba,fade=in:0:300:alpha=1[l];[0][l]overlay=shortest=1;[0:a]aecho",
		"a logo from movie":     "-i open.mp4 -vf movie=" + input(t, "logo.png") + "[l];[in][l]overlay=x=mod(n\\,70)",
		"a top that comes late": "-i open.mp4 -i variable.mkv -filter_complex [1]setpts=PTS+4/TB,scale=40:30[s];[0][s]overlay=y=n/20",
		"a split at two rates":  "-i variable.mkv -vf split[a][b];[a]hflip[c];[b]fps=10[d];[c][d]hstack",
		"a picture with sound":  "-loop 1 -i logo.png -i open.mp4 -map 0 -map 1:a -shortest -vf drawtext=text=%{n}:fontsize=9",
		"a conversion in a run": "-i open.mp4 -an -vf format=rgb24,drawtext=text=%{n}:fontcolor=white,tblend=average -pix_fmt gbrp9",
		"a cut by the sound":    "-i untimed.avi -vf select='not(mod(n,3))' -af aecho,atempo=1.3 -shortest",
		"a cut of the output":   "-i hidden.webm -vf fps=20 -ss 1.5",
		"an animation":          "-i drawn.gif",
		"a count of frames":     "-r 50 -i open.mp4 -frames:v 300",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			requireCut(t, newPlace(t).both(line+" -c:v ffv1 -c:a flac", "nut", 2))
		})
	}
}

func TestGreenscreenIsExactAloneAndFused(t *testing.T) {
	for name, line := range map[string]string{
		"alone": "-i screen.mp4 -vf greenscreen=shadows=1:outside=clear",
		"fused": "-i screen.mp4 -stream_loop -1 -i drawn.gif -filter_complex [0]greenscreen[k];[1]scale=96:64,fps=4,format=yuv420p[b];[b][k]overlay=shortest=1",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			requireCut(t, newPlace(t).both(line+" -c:v ffv1", "nut", 23))
		})
	}
}

func TestSubtitlesTagsAndTimecodeAreThoseOfThePlainRun(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	p.write("lines.srt", "1\n00:00:01,000 --> 00:00:04,500\nfirst\n\n2\n00:00:03,000 --> 00:00:11,000\nsecond\n")
	requireCut(t, p.both("-ss 1 -i hevc.mov -i lines.srt -map 0:v -map 0:a -map 1 -vf subtitles=lines.srt -metadata title=Cut "+
		"-c:v png -c:a aac -c:s mov_text", "mov", 2))
	describe := func(name string) string {
		return string(testmedia.FFmpeg(t, "-i %s -map_metadata:s 0:s:0 -map_metadata 0:s:0 -f ffmetadata -", p.file(name)))
	}
	assert.Contains(t, describe("chunked.mov"), `timecode=01:00:01\;00`)
	assert.Equal(t, testmedia.Probe(t, p.file("plain.mov")), testmedia.Probe(t, p.file("chunked.mov")))
}

func TestALadderHasItsKeyframesOnTheGrid(t *testing.T) {
	for name, grid := range map[string]string{"by count": "-g 45 -sc_threshold 0", "by time": "-force_key_frames expr:gte(t,n_forced*1.5) -sc_threshold 0"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPlace(t)
			line := strings.ReplaceAll("-i open.mp4 -filter_complex [0:v]fps=30,split[a][b];[b]scale=48:32[c] "+
				"-map [a] -map 0:a GRID -preset veryfast NAME-high.mp4 -map [c] -map 0:a GRID -preset veryfast -b:v 40k -hls_time 3 NAME-low.m3u8", "GRID", grid)
			p.run(strings.ReplaceAll(line, "NAME", "plain"))
			requireCut(t, p.run("--resume kept --chunk-length 4 "+strings.ReplaceAll(line, "NAME", "chunked")))

			for _, rung := range []string{"-high.mp4", "-low.m3u8"} {
				assert.Equal(t, []int{0, 45, 90, 135, 180, 225, 270, 315}, testmedia.Keyframes(t, p.file("chunked"+rung)))
				assert.Equal(t, testmedia.Times(t, p.file("plain"+rung)), testmedia.Times(t, p.file("chunked"+rung)))
			}
			assert.Equal(t, p.read("plain-low.m3u8"), strings.ReplaceAll(p.read("chunked-low.m3u8"), "chunked", "plain"))
		})
	}
}

func TestDecodingTimesGoOnAcrossACutAsFromOneEncoder(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	const line = "-i variable.mkv -an -preset veryfast -bf 3 -x264-params b-adapt=0 "
	p.run(line + "plain.mp4")
	requireCut(t, p.run("--resume kept --chunk-length 1 "+line+"chunked.mp4"))

	plain, _ := testmedia.Packets(t, p.file("plain.mp4"))
	chunked, _ := testmedia.Packets(t, p.file("chunked.mp4"))
	require.Len(t, chunked, len(plain))
	for i := range len(plain) - 1 { // the last one's makes up the length
		assert.Equal(t, plain[i].DTS, chunked[i].DTS, i)
	}
}

func TestOtherLosslessEncodersAreExact(t *testing.T) {
	for _, codec := range []string{
		"libx265 -x265-params lossless=1 -preset ultrafast", "libx265 -x265-params lossless=1:open-gop=0 -preset ultrafast",
		"libvpx-vp9 -lossless 1 -deadline realtime -cpu-used 8", "rawvideo",
	} {
		t.Run(strings.Fields(codec)[0], func(t *testing.T) {
			t.Parallel()
			requireCut(t, newPlace(t).both("-i variable.mkv -c:a copy -c:v "+codec, "mkv", 3))
		})
	}
}

func TestAStreamThatChangesItsClockAndItsSizeIsExact(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	part := func(size string) string {
		return string(testmedia.FFmpeg(t, "-i %s -t 5 -s %s -preset veryfast -g 20 -f mpegts -", input(t, "open.mp4"), size))
	}
	p.write("joined.ts", part("96x64")+part("64x64"))
	assert.NotContains(t, p.both("-i joined.ts -vf hue=h=n"+lossless, "nut", 2), "one chunk")
}

func TestFramesThatAreChosenByTheirTypeAreExact(t *testing.T) {
	t.Parallel()
	for _, line := range []string{"-i open.mp4 -vf select=not(eq(pict_type\\,B))", "-skip_frame noref -i open.mp4"} {
		requireCut(t, newPlace(t).both(line+lossless, "nut", 3))
	}
}

func TestChunksOnTheGPUAreExact(t *testing.T) {
	testenv.RequireSimulator(t)
	t.Parallel()
	p := newPlace(t)
	// The simulated NVDEC decodes only what the simulated NVENC has made.
	testmedia.FFmpeg(t, "-f lavfi -i testsrc2=s=160x64:r=10:d=4 -c:v h264_nvenc -g 7 %s", p.file("in.mp4"))
	const line = "--device cuda -i in.mp4 -vf hue=h=9*n -c:v h264 -g 10"
	requireCut(t, p.both(line, "mp4", 1))

	cmd := p.command("--resume kept --chunk-length 1 " + line + " again.mp4")
	require.NoError(t, cmd.Run())
	const seams, frameBytes = 3, 160 * 64 * 3 / 2
	assert.EqualValues(t, 2*seams*frameBytes, testenv.CountersOf(t, cmd).BytesDownloaded, "only the pictures at the cuts come to the host")
}

func TestWhatCannotBeCutRunsAsOneChunkAndExplainSaysWhy(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	for line, reason := range map[string]string{
		"-i open.mp4 -vf reverse out.mp4":                               "reverse cannot start in mid-stream: it is not known to be safe without the frames before",
		"-i open.mp4 -vf crop=40:40:random(1)*9 out.mp4":                "crop cannot start in mid-stream: its x uses random",
		"-i open.mp4 -vf select=gt(t-prev_selected_t\\,1) o.mp4":        "uses prev_selected_t",
		"-i open.mp4 -vf crop=40:40:if(n\\,x\\,9) out.mp4":              "crop cannot start in mid-stream: it uses its own place",
		"-i open.mp4 -vf drawtext=text=a:x=y+1:y=x out.mp4":             "it uses its own place",
		"-i open.mp4 -vf drawtext=text=a:fontsize=if(n\\,th\\,9) o.mp4": "it uses its own place",
		"-i open.mp4 -vf tmix=enable=lt(mod(t\\,5)\\,1) out.mp4":        "the last frame for which it was enabled",
		"-i open.mp4 -vf setpts=-PTS out.mp4":                           "behind setpts go backwards",
		"-i open.mp4 -filter_complex showwaves out.mp4":                 "showwaves cannot start in mid-stream: it works on both pictures and sound",
		"-i open.mp4 -af ametadata=print:file=said.txt out.mp4":         "it writes a file",
		"-i open.mp4 -c copy out.mp4":                                   "it encodes no video",
		"-i open.mp4 -pass 1 out.mp4":                                   "one of several passes",
		"-i open.mp4 -x264-params zones=0,9,q=9 out.mp4":                "x264-params of libx264 concerns the whole stream",
		"-i open.mp4 out.gif":                                           "streams from gif are not known to join",
		"-i open.mp4 -g 600 out.mp4":                                    "no room for two chunks of 2s",
		"-stream_loop -1 -i open.mp4 out.mp4":                           "it has no end",
		"-re -i open.mp4 out.mp4":                                       "input 0 cannot be read again",
	} {
		assert.Regexp(t, `\nrun as one chunk, because .*\Q`+reason, p.run("--explain --chunk-length 2 "+line))
	}
	assert.Contains(t, p.run("--explain --resume kept --chunk-length 3 -i open.mp4 out.mp4"), "\nrun as 4 chunks of about 3 s\n")
	assert.Contains(t, p.run("--explain=json --chunk-length 3 -i open.mp4 out.mp4"), `"count": 4`)
	assert.Empty(t, p.list("*"))

	assert.Contains(t, p.both("-i open.mp4 -vf hqdn3d"+lossless, "nut", 2), "warning: the job runs as one chunk, because hqdn3d")
}
