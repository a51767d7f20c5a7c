package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

type badCommand struct {
	command string
	status  int
	message string
}

var badInputs = []badCommand{
	{"-i missing.mp4 out.mp4", exitFailure, "cannot read missing.mp4: No such file"},
	{"-i . out.mp4", exitFailure, "cannot read .: is a directory"},
	{"-i empty.mp4 out.mp4", exitFailure, "the file is empty"},
	{"-i text.mp4 out.mp4", exitFailure, "damaged, unfinished or in no known format"},
	{"-i cut.mp4 out.mp4", exitFailure, "moov atom not found"},
	{"-xerror -v error -i cut.y4m out.mp4", exitFailure, "cannot read cut.y4m: it is damaged or cut off"},
	{"-i gap.m3u8 out.mp4", exitFailure, "it needs gone.ts and cannot open it"},
	{"-i clip.mp4 -i words.srt -map 0 -map 1:s out.mp4", exitWrongCommand, "-map 1:s? would go on without it"},
	{"-i text.png out.mp4", exitFailure, "text.png"},
	{"-i - out.mp4", exitFailure, "cannot read standard input"},
	{"-i screen.raw out.mp4", exitWrongCommand, "give -f rawvideo, -s WIDTHxHEIGHT"},
	{"-f rawvideo -s 1920x1080 -i text.mp4 out.mp4", exitFailure, "check -s and -pix_fmt"},
	{"-f nope -i clip.mp4 out.mp4", exitWrongCommand, `there is no input format "nope"`},
	{"-f lavfi -i nope out.mp4", exitWrongCommand, "No such filter"},
	{"-crf 20 -i clip.mp4 out.mp4", exitWrongCommand, "options for an output go after the last -i"},
	{"-loop 1 -i clip.mp4 out.mp4", exitWrongCommand, "use -stream_loop -1"},
	{"-c:v nope -i clip.mp4 out.mp4", exitWrongCommand, `there is no video decoder "nope"`},
}

var badGraphs = []badCommand{
	{"-i clip.mp4 -vf chromakye out.mp4", exitWrongCommand, "did you mean \"chromakey\"?\n    chromakye\n    ^"},
	{"-i clip.mp4 -vf chromakey=red:7 out.mp4", exitWrongCommand, "7 is out of range"},
	{"-i clip.mp4 -vf split out.mp4", exitWrongCommand, "use -filter_complex"},
	{"-i clip.mp4 -vf volume=2 out.mp4", exitWrongCommand, "works on audio, which -vf does not carry; use -af"},
	{"-i clip.mp4 -vf movie=missing.png[logo];[in][logo]overlay out.mp4", exitWrongCommand, "missing.png"},
	{"-i clip.mp4 -filter_complex [1:v]hflip out.mp4", exitWrongCommand, "there is no input 1"},
	{"-i clip.mp4 -filter_complex [0:a]hflip out.mp4", exitWrongCommand, "[0:a] matches no video stream"},
	{"-i clip.mp4 -filter_complex cropdetect,nullsink out.mp4", exitWrongCommand, "a graph has no output"},
	{"-i clip.mp4 -filter_complex overlay out.mp4", exitWrongCommand, "no video stream is left"},
	{"-i clip.mp4 -filter_complex hflip[fg];[0:v][fgg]overlay out.mp4", exitWrongCommand, `did you mean "fg"`},
	{"-i clip.mp4 -filter_complex hflip[v] out.mp4", exitWrongCommand, "add -map '[v]'"},
	{"-i clip.mp4 -filter_complex hflip -vf vflip out.mp4", exitWrongCommand, "so -vf cannot be used"},
	{"-i clip.mp4 -filter_script:v empty.mp4 out.mp4", exitWrongCommand, "the file is empty"},
	{"-i clip.mp4 -filter_complex_script missing.txt out.mp4", exitWrongCommand, "missing.txt: no such file"},
}

var badOutputs = []badCommand{
	{"-i clip.mp4 -prset fast out.mp4", exitWrongCommand, `did you mean "preset"?`},
	{"-i clip.mp4 -crf 99 out.mp4", exitWrongCommand, "-crf 99: it must be a number from 0 to 63"},
	{"-i clip.mp4 -preset nope out.mp4", exitWrongCommand, "the presets are"},
	{"-i clip.mp4 -g x out.mp4", exitWrongCommand, "libx264 refuses -g x"},
	{"-i clip.mp4 -movflags nope out.mp4", exitWrongCommand, "-movflags nope"},
	{"-i clip.mp4 -c:v nope out.mp4", exitWrongCommand, `no encoder "nope"`},
	{"-i clip.mp4 -c:v aac out.mp4", exitWrongCommand, "aac does not encode video"},
	{"-i clip.mp4 -ar 12345 out.mp4", exitWrongCommand, "aac does not take -ar 12345"},
	{"-i clip.mp4 -ac 20 out.mp4", exitWrongCommand, "no usual layout of 20 channels"},
	{"-i clip.mp4 -vf hflip -c copy out.mp4", exitWrongCommand, "both changed and copied"},
	{"-i clip.mp4 -c copy -f webm out.mp4", exitWrongCommand, "is encoded to suit the format"},
	{"-i clip.mp4 -map 0:s out.mp4", exitWrongCommand, "-map 0:s? would go on"},
	{"-i clip.mp4 -map [v] out.mp4", exitWrongCommand, "no graph has an unused output"},
	{"-i clip.mp4 -vn -an out.mp4", exitWrongCommand, "no stream"},
	{"-i clip.mp4 -ss 10 out.mp4", exitFailure, "no frames reached it"},
	{"-i clip.mp4 out.png", exitWrongCommand, "add -frames:v 1"},
	{"-i clip.mp4 out.nope", exitWrongCommand, "does not tell a format"},
	{"-i clip.mp4 out.mp4 missing/other.mp4", exitFailure, "cannot write missing/other.mp4: no such file"},
	{"-i clip.mp4 out.mp4 -f mp4 /dev/full", exitFailure, "cannot write /dev/full: no space left on device"},
	{"-i clip.mp4 out.mp4 ./out.mp4", exitWrongCommand, "as an output twice"},
	{"-i clip.mp4 ./clip.mp4", exitWrongCommand, "it is also an input"},
	{"-i clip.mp4 -progress ./clip.mp4 out.mp4", exitWrongCommand, "choose another name"},
	{"-i clip.mp4 -progress out.mp4 file:out.mp4", exitWrongCommand, "choose another name"},
	{"-i clip.mp4 -progress new.mp4 ./new.mp4", exitWrongCommand, "choose another name"},
}

var missingDriver = []badCommand{
	{"--device cuda -i clip.mp4 out.mp4", exitFailure, "install NVIDIA's driver"},
	{"-i clip.mp4 -c:v h264_nvenc out.mp4", exitFailure, "h264_nvenc cannot be used: CUDA is not available"},
	{"--device cpu -i clip.mp4 -c:v h264_nvenc out.mp4", exitFailure, "is not installed; -c:v h264 would fall back"},
}

func readFolder(t *testing.T, folder string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		files[entry.Name()] = readFile(t, filepath.Join(folder, entry.Name()))
	}
	return files
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func writeFile(t *testing.T, path, contents string) {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte(contents), 0o644))
}

// assertRefused checks that each command gives one message and its status, and changes no file.
func assertRefused(t *testing.T, env []string, commands []badCommand) {
	clip := readFile(t, makeClip(t))
	files := map[string]string{
		"clip.mp4": clip, "cut.mp4": clip[:len(clip)/2], "empty.mp4": "", "text.mp4": "not video\n",
		"text.png": "not a picture\n", "out.mp4": "an earlier result",
		"cut.y4m": "YUV4MPEG2 W2 H2 F25:1\nFRAME\nyyyyuvFRAME\nyy", "words.srt": "1\n00:00:00,100 --> 00:00:00,900\nhi\n",
		"gap.m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\ngone.ts\n#EXT-X-ENDLIST\n",
	}
	for _, c := range commands {
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			run := gofilter(t, "-y -v warning "+c.command).with(env)
			for name, contents := range files {
				writeFile(t, run.path(name), contents)
			}

			assert.Equal(t, c.status, run.status())
			messages := run.stderr.String()
			assert.Contains(t, messages, c.message)
			assert.Regexp(t, `^gofilter: .*\n(    .*\n)*$`, messages)
			assert.Empty(t, run.stdout.String())
			assert.True(t, assert.ObjectsAreEqual(files, readFolder(t, run.Dir)), "the folder has changed")
		})
	}
}

func TestBadInputs(t *testing.T)     { assertRefused(t, testenv.EnvWithoutDriver(), badInputs) }
func TestBadGraphs(t *testing.T)     { assertRefused(t, testenv.EnvWithoutDriver(), badGraphs) }
func TestBadOutputs(t *testing.T)    { assertRefused(t, testenv.EnvWithoutDriver(), badOutputs) }
func TestMissingDriver(t *testing.T) { assertRefused(t, testenv.EnvWithoutDriver(), missingDriver) }

func TestDemandsThatTheCardCannotMeet(t *testing.T) {
	testenv.RequireSimulator(t)
	nvenc := "-i clip.mp4 -c:v h264_nvenc out.mp4"
	assertRefused(t, testenv.Env(testenv.NoNVENC), []badCommand{{nvenc, exitFailure, "has no NVENC engine"}})
	assertRefused(t, testenv.Env(testenv.OldDriver), []badCommand{{nvenc, exitFailure, "minimum required Nvidia driver"}})
	assertRefused(t, testenv.Env(), []badCommand{{"--device cuda:3 -i clip.mp4 out.mp4", exitFailure, "GPU 3"}})
}

func TestAGPUThatFailsInMidRun(t *testing.T) {
	testenv.RequireSimulator(t)
	job := "--device cuda -f lavfi -i " + testVideo + ",format=bgr0 -vf colorconv out.mp4"
	assertRefused(t, testenv.Env(testenv.Fail("nvEncEncodePicture", 10)), []badCommand{{job, exitFailure, "h264_nvenc failed"}})
	assertRefused(t, testenv.Env(testenv.Fail("cuLaunchKernel", 10)), []badCommand{{job, exitFailure, "could not launch a kernel"}})
}

func TestAnUnreadableInput(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root can read any file")
	}
	clip := makeClip(t)
	require.NoError(t, os.Chmod(clip, 0))
	run := gofilter(t, "-i %s out.mp4", clip)
	assert.Equal(t, exitFailure, run.status())
	assert.Contains(t, run.stderr.String(), "Permission denied")
}

func TestAnExistingOutputNeedsLeave(t *testing.T) {
	clip := makeClip(t)
	for flag, hint := range map[string]bool{"-nostdin": true, "-n": false} {
		run := gofilter(t, "-i %s "+flag+" out.mp4", clip)
		writeFile(t, run.path("out.mp4"), "an earlier result")

		assert.Equal(t, exitFailure, run.status())
		assert.Contains(t, run.stderr.String(), "out.mp4: file already exists")
		assert.Equal(t, hint, strings.Contains(run.stderr.String(), "-y overwrites it"))
		assert.Equal(t, map[string]string{"out.mp4": "an earlier result"}, readFolder(t, run.Dir))
	}
}
