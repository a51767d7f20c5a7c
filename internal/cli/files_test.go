package cli

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// manyFiles has the ways in which one output comes to write several files. Each starts with its muxer.
var manyFiles = []string{
	"-f image2 -frames:v 2 -c:v png p%d.png",
	"-f image2 -frames:v 2 -c:v png -atomic_writing 1 p%d.png",
	"-f image2 -frames:v 2 -c:v png -update 1 p.png",
	"-f image2 -frames:v 1 -c:v rawvideo p%d.Y",
	"-f segment -c copy -segment_time 1 -segment_list list.csv s%d.ts",
	"-f segment -c copy -segment_time 1 -segment_list list.m3u8 -segment_format_options movflags=+faststart s%d.mp4",
	"-f stream_segment -c copy -segment_time 1 s%d.ts",
	"-f hls -c copy -hls_time 1 h.m3u8",
	"-f hls -c copy -hls_time 1 -hls_flags temp_file -hls_segment_type fmp4 -master_pl_name all.m3u8 h.m3u8",
	"-f hls -c copy -hls_time 1 -hls_flags single_file h.m3u8",
	"-f hls -c copy -hls_time 1 -hls_enc 1 -hls_enc_key 0123456789abcdef h.m3u8",
	"-f dash -c copy -seg_duration 1 -hls_playlist 1 d.mpd",
	"-f dash -c copy -seg_duration 1 -single_file 1 d.mpd",
	"-f hds -c:v libx264 -b:v 2M -g 10 -preset ultrafast -min_frag_duration 1000000 folder",
	"-f smoothstreaming -c:v libx264 -b:v 2M -g 10 -preset ultrafast -min_frag_duration 1000000 folder",
	"-f webm_chunk -map 0 -c:v libvpx -b:v 2M -g 10 -deadline realtime -header head.hdr c%d.chk",
	"-f tee -map 0 -c copy a.mp4|[f=hls:hls_time=1]h.m3u8",
	"-f fifo -map 0 -c copy -fifo_format segment -format_opts segment_time=1 s%d.ts",
	"-f mpegts -c copy tee:a.ts|b.ts",
	"-f mpegts -c copy -key 0123456789abcdef0123456789abcdef -iv 0123456789abcdef0123456789abcdef crypto:a.ts",
	"-f null -vf band_hash=stats_file=hashes.json,metadata=add:key=a:value=%{n},signalstats,metadata=print:file=tags.txt -",
	"-f null -c:v libx264 -preset ultrafast -x264-params pass=1:stats=first.log -",
}

func TestEveryMuxerThatOpensFilesIsTried(t *testing.T) {
	writesNone := []string{"rtsp", "sap", "whip", "fifo_test"}
	listed := regexp.MustCompile(`(?m)^  E +(\w+)`).FindAllStringSubmatch(string(testmedia.FFmpeg(t, "-muxers")), -1)
	devices := string(testmedia.FFmpeg(t, "-devices"))
	require.Greater(t, len(listed), 100)
	for _, match := range listed {
		name := match[1]
		if format, _ := av.FindOutputFormat(name, ""); format.OpensFiles() && !slices.Contains(writesNone, name) && !strings.Contains(devices, " "+name) {
			assert.True(t, slices.ContainsFunc(manyFiles, func(way string) bool { return strings.HasPrefix(way, "-f "+name+" ") }), name)
		}
	}
}

// tree returns the files under a folder by their paths in it.
func tree(t *testing.T, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = readFile(t, filepath.Join(folder, path))
		}
		return err
	}))
	return files
}

func (i *invocation) beside(files map[string]string) *invocation {
	for name, contents := range files {
		require.NoError(i.t, os.MkdirAll(filepath.Dir(i.path(name)), 0o777))
		writeFile(i.t, i.path(name), contents)
	}
	return i
}

func (i *invocation) keeps(files map[string]string) {
	i.t.Helper()
	now := tree(i.t, i.Dir)
	for name, contents := range files {
		assert.True(i.t, assert.ObjectsAreEqual(contents, now[name]), "%s has changed\n%s", name, &i.stderr)
	}
	for name := range now {
		assert.NotContains(i.t, name, ".gofilter-")
	}
}

func TestEachOfManyFilesPassesTheGate(t *testing.T) {
	clip := testmedia.Make(t, "clip.mkv", "-f lavfi -i testsrc2=size=64x48:rate=10:duration=2,noise=alls=60:allf=t -c:v libx264 -preset ultrafast -g 10")
	for _, way := range manyFiles {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			job := func(flag, input string) *invocation {
				run := gofilter(t, "-v error --device cpu "+flag+" -f matroska -i %s", input)
				run.Args = append(run.Args, strings.Fields(way)...)
				return run
			}
			made := tree(t, job("-n", clip).succeeds().Dir)
			require.NotEmpty(t, made)
			earlier := map[string]string{}
			for name := range made {
				earlier[name] = "precious"

				existing := job("", clip).beside(map[string]string{name: "precious"})
				assert.Equal(t, exitFailure, existing.status(), name)
				assert.Contains(t, existing.stderr.String(), name+": file already exists; -y overwrites it")
				existing.keeps(map[string]string{name: "precious"})

				input := map[string]string{name: readFile(t, clip)}
				clash := job("-y", name).beside(input)
				assert.Equal(t, exitWrongCommand, clash.status(), name)
				assert.Contains(t, clash.stderr.String(), name+": it is also an input")
				clash.keeps(input)
			}

			for _, before := range []map[string]string{nil, earlier} {
				full := job("-y", clip).beside(before).withDiskOf(1)
				assert.Equal(t, exitFailure, full.status())
				assert.Contains(t, full.stderr.String(), "file too large")
				full.keeps(before)
			}

			again := tree(t, job("-y", clip).beside(earlier).succeeds().Dir)
			assert.ElementsMatch(t, slices.Collect(maps.Keys(made)), slices.Collect(maps.Keys(again)))
			for name := range made {
				assert.InDelta(t, len(made[name]), len(again[name]), 16, name)
			}
		})
	}
}

func TestWhatAJobReadsInAnyWayIsNotWritten(t *testing.T) {
	clip, picture := readFile(t, makeClip(t)), readFile(t, testmedia.Make(t, "p.png", "-f lavfi -i testsrc2=size=32x32 -frames:v 1"))
	segment := readFile(t, testmedia.Make(t, "s.ts", "-f lavfi -i %s", testVideo))
	files := map[string]string{
		"clip.mp4": clip, "p1.png": picture, "p2.png": picture, "p3.png": picture, "s0.ts": segment, "s1.ts": segment,
		"graph.txt": "hflip", "title.txt": "hello", "words.srt": "1\n00:00:00,000 --> 00:00:01,000\nhello\n",
		"outer.txt": "file s0.ts\nfile inner.txt\n", "inner.txt": "ffconcat version 1.0\nfile s1.ts\n",
		"key.txt": "k.key\nk.key\n", "k.key": "0123456789abcdef",
		"list.txt":  "file s0.ts\nfile s1.ts\n",
		"all.m3u8":  "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1000\none.m3u8\n",
		"one.m3u8":  "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\ns0.ts\n#EXTINF:1,\ns0.ts\n#EXTINF:1,\ns0.ts\n#EXTINF:1,\ns1.ts\n#EXT-X-ENDLIST\n",
		"look.cube": "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n",
	}
	for _, job := range []string{
		"-i clip.mp4 -filter_script:v graph.txt -f mpegts graph.txt",
		"-i clip.mp4 -filter_complex_script graph.txt -progress graph.txt out.mp4",
		"-i clip.mp4 -vf drawtext=textfile=title.txt -f mpegts title.txt",
		"-i clip.mp4 -vf subtitles=words.srt,metadata=print:file=words.srt out.mp4",
		"-i clip.mp4 -vf lut1d=look.cube,band_hash=stats_file=look.cube out.mp4",
		"-re -i clip.mp4 -vf metadata=print:file=p1.png[a];movie=p1.png[b];[a][b]overlay out.mp4",
		"-i clip.mp4 -vf split,psnr=clip.mp4 -f null -",
		"-i clip.mp4 -vf signature=filename=clip.mp4 -f null -",
		"-f lavfi -i movie=clip.mp4,metadata=print:file=clip.mp4 -f null -",
		"-re -i p%d.png -frames:v 1 p3.png",
		"-re -i p%d.png -start_number 3 p%d.png",
		"-re -pattern_type glob -i p*.png -start_number 3 p%d.png",
		"-re -f concat -i list.txt -t 0.1 s1.ts",
		"-re -f concat -i outer.txt -t 0.1 s1.ts",
		"-i clip.mp4 -c copy -hls_key_info_file key.txt h.m3u8 -frames:v 1 -f rawvideo k.key",
		"-i clip.mp4 -f mpegts /proc/self/cwd/clip.mp4",
		"-re -i all.m3u8 -t 0.1 s1.ts",
		"-i concat:s0.ts|s1.ts s1.ts",
		"-i async:clip.mp4 clip.mp4",
		"-i subfile,,start,0,end,0,,:clip.mp4 clip.mp4",
		"-i clip.mp4 -f mpegts md5:clip.mp4",
		"-i clip.mp4 -map 0 -c copy -f tee [onfail=ignore]clip.mp4|out.mp4",
	} {
		t.Run(job, func(t *testing.T) {
			t.Parallel()
			run := gofilter(t, "-v error --device cpu -y").beside(files)
			run.Args = append(run.Args, strings.Fields(job)...)
			assert.Equal(t, exitWrongCommand, run.status())
			assert.Contains(t, run.stderr.String(), "it is also an input")
			run.keeps(files)
		})
	}
}

func TestAReportFillsAnEmptyFileButReplacesNoOther(t *testing.T) {
	const job = "-v error --device cpu -f lavfi -i " + testVideo + " -progress progress.txt -vf band_hash=stats_file=hashes.json -f null -"
	for _, name := range []string{"progress.txt", "hashes.json"} {
		empty := gofilter(t, job).beside(map[string]string{name: ""})
		follower, err := os.Open(empty.path(name))
		require.NoError(t, err)
		defer follower.Close()
		empty.succeeds()
		_, err = follower.Read(make([]byte, 1))
		assert.NoError(t, err, "a program that has the file open sees the lines")

		earlier := map[string]string{name: "precious"}
		refused := gofilter(t, job).beside(earlier)
		assert.Equal(t, exitFailure, refused.status())
		assert.Equal(t, earlier, tree(t, refused.Dir))
		assert.Contains(t, readFile(t, gofilter(t, "-y "+job).beside(earlier).succeeds().path(name)), "frame")
	}
}

func TestALiveJobReplacesAndDeletesItsSegmentsAsItGoes(t *testing.T) {
	t.Parallel()
	run := gofilter(t, "-v error --device cpu -y -re -f lavfi -i testsrc2=size=64x48:rate=10 -g 2 -progress progress.txt "+
		"-hls_time 0.2 -hls_list_size 2 -hls_flags delete_segments h.m3u8").beside(map[string]string{"h.m3u8": "old", "h0.ts": "old", "h900.ts": "old"})
	run.begin()
	run.waitForProgress(func(string) bool { return strings.Contains(readFile(t, run.path("h.m3u8")), "h6.ts") })
	run.kill()
	assert.NoFileExists(t, run.path("h0.ts"))
	assert.Equal(t, "old", readFile(t, run.path("h900.ts")))
}

func TestAPlaylistDoesNotDeleteEarlierSegmentsWithoutPermission(t *testing.T) {
	t.Parallel()
	const job = "-v error --device cpu -f lavfi -i " + testVideo + " -g 5 -hls_time 0.1 -hls_list_size 2 -hls_flags append_list+delete_segments h.m3u8"
	earlier := tree(t, gofilter(t, job).succeeds().Dir)
	refused := gofilter(t, job).beside(earlier)
	assert.Equal(t, exitFailure, refused.status())
	assert.Equal(t, earlier, tree(t, refused.Dir))
	assert.Contains(t, readFile(t, gofilter(t, "-y "+job).beside(earlier).succeeds().path("h.m3u8")), "#EXT-X-MEDIA-SEQUENCE:10\n")
}

func TestAFilterThatCannotPrintFailsTheJob(t *testing.T) {
	for _, filter := range []string{"band_hash=stats_file=-", "signalstats,metadata=print:file=-"} {
		run := gofilter(t, "-v error --device cpu -f lavfi -i %s -vf %s -f null -", testVideo, filter).withDiskOf(1)
		file, err := os.Create(run.path("printed"))
		require.NoError(t, err)
		defer file.Close()
		run.Stdout = file
		run.failsWith(".*: file too large")
	}
}

func TestAListFromAPipeIsNotLive(t *testing.T) {
	t.Parallel()
	clip := readFile(t, makeClip(t))
	files := map[string]string{"a.mp4": clip, "b.mp4": clip, "out.mp4": "earlier"}
	for _, c := range []struct{ job, second, message string }{
		{"-i - -c copy b.mp4", "b.mp4", "also an input"}, {"-re -i - -c copy b.mp4", "b.mp4", "also an input"}, {"-i - -c copy out.mp4", "gone.mp4", "gone.mp4"},
	} {
		run := gofilter(t, "-v error -y -f concat -safe 0 "+c.job).beside(files)
		run.Stdin = strings.NewReader("file file:" + run.path("a.mp4") + "\nfile file:" + run.path(c.second) + "\n")
		assert.NotZero(t, run.status())
		assert.Contains(t, run.stderr.String(), c.message)
		assert.True(t, assert.ObjectsAreEqual(files, tree(t, run.Dir)), c.job)
	}
}

func TestNothingIsReplacedBeforeAFailureThatCouldBeKnown(t *testing.T) {
	t.Parallel()
	earlier := map[string]string{"out.mkv": "earlier"}
	for _, job := range []string{
		"-re -i %s out.mkv -r 1 nowhere/p%%d.jpg", "-re -i %s out.mkv nowhere/h.m3u8", "-re -i %s out.mkv one.jpg", "-i %s -c copy -progress /dev/full out.mkv",
	} {
		run := gofilter(t, "-v error --device cpu -y").beside(earlier)
		run.Args = append(run.Args, strings.Fields(fmt.Sprintf(job, makeClip(t)))...)
		assert.NotZero(t, run.status(), job)
		assert.True(t, assert.ObjectsAreEqual(earlier, tree(t, run.Dir)), job)
	}
}

func TestAnEncoderMayAddToItsLog(t *testing.T) {
	t.Parallel()
	const job = "-v error --device cpu -y -f lavfi -i " + testVideo + " -c:v libx265 -preset ultrafast -x265-params log-level=none:csv=x.csv:csv-log-level=1 -f null -"
	first := tree(t, gofilter(t, job).succeeds().Dir)
	second := tree(t, gofilter(t, job).beside(first).succeeds().Dir)
	assert.True(t, strings.HasPrefix(second["x.csv"], first["x.csv"]))
	assert.Greater(t, len(second["x.csv"]), len(first["x.csv"]))
}

func TestAFailureDoesNotCrashTheThreadOfFifo(t *testing.T) {
	t.Parallel()
	clip := makeClip(t)
	for range 10 {
		run := gofilter(t, "-v error -i %s -map 0 -c copy -f fifo -fifo_format mpegts -attempt_recovery 1 -recovery_wait_time 0.01 out.ts -f mpegts /dev/full", clip)
		assert.Equal(t, exitFailure, run.status(), &run.stderr)
	}
}
