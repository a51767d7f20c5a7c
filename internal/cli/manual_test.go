package cli

import (
	"image"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/bench/assets"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/internal/testkit/xvfb"
	"github.com/gofilter/gofilter/test/release"
)

var commandLine = regexp.MustCompile(`^(?:\w+=\S+ )*(?:bin/)?gofilter ([^[].*)`)

// Where the manual shows an error under a command, the command must give that error.
func TestTheManualsCommandsRun(t *testing.T) {
	stage, seen := newStage(t), map[string]bool{}
	for name, page := range release.Manual(t) {
		_, code := release.Separate(page)
		for i, line := range code {
			match := commandLine.FindStringSubmatch(line)
			if match == nil || seen[match[1]] {
				continue
			}
			seen[match[1]] = true
			var refusal string
			if i+1 < len(code) && strings.HasPrefix(code[i+1], "gofilter: ") {
				refusal = code[i+1]
			}
			t.Run(filepath.Base(name), func(t *testing.T) {
				t.Parallel()
				t.Log(line)
				stage.perform(t, shellWords(t, match[1]), refusal)
			})
		}
	}
	assert.Greater(t, len(seen), 15)
	for output := range recipeResults {
		assert.Contains(t, release.Manual(t)["docs/recipes.md"], " "+output+"\n")
	}
}

func shellWords(t *testing.T, line string) []string {
	t.Helper()
	shell := exec.Command("bash", "-ec", `words=(`+line+"\n"+`); printf '%s\0' "${words[@]}"`)
	shell.Dir, shell.Stderr = t.TempDir(), t.Output()
	output, err := shell.Output()
	require.NoError(t, err, "it must be one plain command")
	return strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00")
}

// stage has the files that the manual's commands name, and stand-ins for their devices and servers.
type stage struct {
	files   map[string]string
	display string
}

func newStage(t *testing.T) stage {
	t.Helper()
	screen, err := xvfb.Start(640, 360, 24)
	require.NoError(t, err)
	t.Cleanup(screen.Close)
	const brief = " -t 0.1 -preset ultrafast"
	talk, studio := testmedia.Make(t, "talk.mp4", "-i %s -s 320x180"+brief, makeTalk(t, "")), makeStudio(t)
	words := filepath.Join(t.TempDir(), "words.srt")
	require.NoError(t, os.WriteFile(words, []byte("1\n00:00:00,000 --> 00:00:01,000\nHello\n"), 0o600))
	folder := t.TempDir()
	require.NoError(t, assets.Write(folder))
	photo := testmedia.Make(t, "photo.jpg", "-i %s -frames:v 1", talk)
	// Newer versions of libav leave a rendition of half a second or less out of an HLS master playlist.
	film := testmedia.Make(t, "film.mp4", "-f lavfi -i smptebars=size=1280x720:rate=20 -f lavfi -i sine"+brief+" -t 0.6")
	bars := filepath.Join(t.TempDir(), "bars.sup")
	require.NoError(t, os.WriteFile(bars, testmedia.BluRaySubtitles(image.Pt(1280, 720), testmedia.Bar{Area: image.Rect(800, 640, 900, 680)}), 0o600))
	return stage{display: screen.Display, files: map[string]string{
		"talk.mp4": talk, "in.mp4": talk, "a.mp4": talk, "b.mp4": talk, "c.mp4": talk, "d.mp4": talk,
		"studio.png": studio, "logo.png": testmedia.Make(t, "logo.png", "-f lavfi -i color=white:size=320x180 -frames:v 1"), "photo.jpg": photo, "%d.jpg": photo,
		"look.cube":  filepath.Join(folder, assets.LUT),
		"mask.png":   testmedia.Make(t, "mask.png", "-i %s -frames:v 1 -pix_fmt gray", talk),
		"film.mp4":   film,
		"disc.mkv":   testmedia.Make(t, "disc.mkv", "-i %s -i %s -map 0:v -map 1 -c copy", film, bars),
		"phone.mov":  testmedia.Make(t, "phone.mov", "-i %s -vf transpose"+brief, talk),
		"hdr.mkv":    testmedia.MakeHDR(t, [3]int{128, 64, 48}, testmedia.HLG),
		"old.avi":    testmedia.Make(t, "old.avi", "-i %s -c:v mjpeg", talk),
		"words.srt":  words,
		"screen.raw": testmedia.Make(t, "screen.raw", "-f lavfi -i color=size=1920x1080 -frames:v 2 -pix_fmt bgra -f rawvideo"),
	}}
}

func (s stage) perform(t *testing.T, words []string, refusal string) {
	if words[0] == "bench" { // it takes minutes
		_, err := parseBench(words[1:], io.Discard)
		require.NoError(t, err)
		return
	}
	run := gofilter(t, "")
	if !slices.ContainsFunc(words, regexp.MustCompile(`^cuda|nvenc`).MatchString) {
		run.with(testenv.EnvWithoutDriver()) // the simulator is slow at full size
	}
	for name, path := range s.files {
		if slices.ContainsFunc(words, func(word string) bool { return word == name || strings.HasSuffix(word, "="+name) }) {
			require.NoError(t, os.Link(path, run.path(strings.Replace(name, "%d", "1", 1))))
		}
	}
	var outputs []string
	if subcommands()[words[0]] == nil {
		words, outputs = s.adapt(t, words)
	}
	run.Args = append(run.Args, words...)
	if refusal != "" {
		assert.NotZero(t, run.status())
		assert.Contains(t, run.stderr.String(), refusal)
		return
	}
	if run.succeeds().stdout.Len() > 0 {
		return
	}
	require.NotEmpty(t, outputs)
	for _, output := range outputs {
		if check := recipeResults[output]; check != nil {
			check(t, run, output)
		} else if filepath.Ext(output) != "" && !isRemote(output) {
			assert.Positive(t, run.probe(output).Streams[0].Frames)
		}
	}
}

func isRemote(url string) bool { return strings.Contains(url, "://") }

// adapt puts the stand-ins into a job, and cuts it short.
func (s stage) adapt(t *testing.T, words []string) (adapted, outputs []string) {
	globals, groups, err := splitArguments(words)
	require.NoError(t, err)
	add := func(arguments []argument) {
		for _, a := range arguments {
			adapted = append(adapted, "-"+a.key()+"="+a.value)
		}
	}
	add(globals)
	for _, g := range groups {
		if g.isInput {
			g = s.adaptInput(t, g)
			add(append(g.arguments, argument{name: "i", value: g.url}))
			continue
		}
		if isRemote(g.url) {
			g.url = startSink(t)
		}
		if add(g.arguments); recipeResults[g.url] == nil {
			add([]argument{{name: "t", value: "0.2"}})
		}
		branches := strings.Split(regexp.MustCompile(`\[.*?\]`).ReplaceAllString(g.url, ""), "|")
		adapted, outputs = append(adapted, g.url), append(outputs, branches...)
	}
	return adapted, outputs
}

func (s stage) adaptInput(t *testing.T, g group) group {
	input, err := new(command).parseInput(g)
	require.NoError(t, err)
	generated := func(source string) group {
		return group{url: source, arguments: []argument{{name: "f", value: "lavfi"}, {name: "re", value: "true"}}}
	}
	_, isBuiltIn := av.FindInputFormat(input.Format)
	switch {
	case input.Format == "x11grab" && isBuiltIn:
		g.url = s.display
	case input.Format == "x11grab":
		return generated("smptebars=size=640x360,format=bgr0")
	case input.Format == "alsa" || input.Format == "pulse":
		return generated(testAudio)
	case input.Format == "v4l2" || isRemote(g.url):
		return generated("color=0x30A038:size=320x180[out0];" + testAudio + "[out1]")
	default:
		require.True(t, input.Format == "lavfi" || s.files[g.url] != "", "there is no stand-in for %s", g.url)
	}
	return g
}

// startSink returns the URL of a server on loopback that must be sent something.
func startSink(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	received := make(chan int64)
	go func() {
		var count int64
		if connection, err := listener.Accept(); err == nil {
			count, _ = io.Copy(io.Discard, connection)
			connection.Close()
		}
		received <- count
	}()
	t.Cleanup(func() {
		assert.NoError(t, listener.Close())
		assert.Positive(t, <-received)
	})
	return "tcp://" + listener.Addr().String()
}
