package chunks

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/loopback"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func TestMain(m *testing.M) {
	loopback.Enter()
	testenv.Main(m)
}

const (
	film    = "-f lavfi -i testsrc2=s=96x64:r=30000/1001:d=12 -f lavfi -i sine=d=12 "
	openGOP = "-preset veryfast -g 40 -bf 3 -x264-params open-gop=1"
	// A figure sways before a screen whose light drifts, with noise, so that every frame leaves its mark on the model.
	keyed = "color=0x34B43C:s=96x64:r=6:d=70,hue=h=t/4:b=sin(t/3)/2[s];color=0xD8A080:s=30x44:r=6[f];" +
		"[s][f]overlay=30+20*sin(t):20:shortest=1,gblur=1.5,noise=alls=9:allf=t"
)

// recipes has the command of FFmpeg's that makes each input.
var recipes = map[string]string{
	"open.mp4":     film + openGOP,
	"variable.mkv": film + "-vf select='lt(mod(n*n,7),2)+between(t,3,5)',select='1-between(t,7,7.8)' -fps_mode vfr -c:a flac " + openGOP,
	"fields.ts":    film + "-vf tinterlace=4,setfield=tff -flags +ilme+ildct -c:v mpeg2video -bf 2 -q 3",
	"hevc.mov":     film + "-c:v libx265 -preset ultrafast -x265-params log-level=0:keyint=50 -timecode 01:00:00;00",
	"untimed.avi":  film + "-c:v mpeg4 -bf 2 -q 3 -c:a pcm_s16le",
	"hidden.webm":  film + "-c:v libvpx -g 50 -auto-alt-ref 1 -cpu-used 8 -c:a libopus",
	"bare.h264":    film + openGOP,
	"program.vob":  film + "-c:v mpeg2video -bf 2 -q 3",
	"drawn.gif":    "-f lavfi -i testsrc2=s=48x32:r=10:d=12",
	"screen.mp4":   "-f lavfi -i " + keyed + " -preset veryfast -crf 12 -g 20",
	"logo.png":     "-f lavfi -i testsrc=s=24x16 -frames:v 1",
}

var made sync.Map

// input returns the path of one of the recipes, which is made once.
func input(t *testing.T, name string) string {
	t.Helper()
	once, _ := made.LoadOrStore(name, new(sync.Once))
	path := filepath.Join(filepath.Dir(testenv.Command(t)), name)
	once.(*sync.Once).Do(func() { testmedia.FFmpeg(t, recipes[name]+" %s", path) })
	return path
}

// place is a folder in which commands run.
type place struct {
	t    *testing.T
	path string
}

func newPlace(t *testing.T) place { return place{t, t.TempDir()} }

func (p place) file(name string) string { return filepath.Join(p.path, name) }

func (p place) write(name, text string) {
	p.t.Helper()
	require.NoError(p.t, os.MkdirAll(filepath.Dir(p.file(name)), 0o777))
	require.NoError(p.t, os.WriteFile(p.file(name), []byte(text), 0o666))
}

func (p place) read(name string) string {
	p.t.Helper()
	text, err := os.ReadFile(p.file(name))
	require.NoError(p.t, err)
	return string(text)
}

func (p place) list(pattern string) (names []string) {
	paths, _ := filepath.Glob(p.file(pattern))
	for _, path := range paths {
		names = append(names, strings.TrimPrefix(path, p.path+"/"))
	}
	return names
}

// command takes words with spaces between them. The name of a recipe stands for its file.
func (p place) command(line string) *exec.Cmd {
	p.t.Helper()
	words := strings.Fields("--device cpu -nostats " + line)
	for i, word := range words {
		if recipes[word] != "" {
			words[i] = input(p.t, word)
		}
	}
	cmd := exec.CommandContext(p.t.Context(), testenv.Command(p.t), words...)
	cmd.Dir, cmd.Env = p.path, testenv.Env()
	return cmd
}

func (p place) try(line string) (said string, status int) {
	p.t.Helper()
	cmd := p.command(line)
	text, err := cmd.CombinedOutput()
	require.NotNil(p.t, cmd.ProcessState, err)
	return string(text), cmd.ProcessState.ExitCode()
}

func (p place) run(line string) string {
	p.t.Helper()
	said, status := p.try(line)
	require.Zero(p.t, status, "%s\n%s", line, said)
	return said
}

// contents lists the time, the length and a digest of every frame and sample of a file, stream by stream.
func (p place) contents(name string) string {
	p.t.Helper()
	return contentsOf(p.t, p.file(name))
}

func contentsOf(t *testing.T, path string) string {
	t.Helper()
	var streams [8]string
	for line := range strings.Lines(string(testmedia.FFmpeg(t, "-copyts -i %s -map 0 -map -0:d? -c:s copy -fps_mode passthrough -enc_time_base:v 1/90000 -f framecrc -", path))) {
		if line[0] != '#' {
			streams[line[0]-'0'] += line
		}
	}
	require.NotEmpty(t, streams[0])
	return strings.Join(streams[:], "")
}

const lossless = " -c:v libx264 -qp 0 -preset ultrafast -c:a flac "

// both runs a job plainly and in chunks, checks that the results are the same, and returns what the second has said. The
// line ends with the options of an output that has an extension.
func (p place) both(line, extension string, length float64) string {
	p.t.Helper()
	p.run(line + " plain." + extension)
	said := p.run(fmt.Sprintf("--resume kept --chunk-length %g %s chunked.%s", length, line, extension))
	require.Equal(p.t, p.contents("plain."+extension), p.contents("chunked."+extension), "%s\n%s", line, said)
	require.Empty(p.t, p.list("kept/*"))
	return said
}

// requireCut fails if a job has not been made in chunks at the first try. It would otherwise be right for no good reason.
func requireCut(t *testing.T, said string) {
	t.Helper()
	require.Regexp(t, `making \d+ chunks`, said)
	require.NotContains(t, said, "fit together")
}
