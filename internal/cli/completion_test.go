package cli

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestCompletion(t *testing.T) {
	for line, want := range map[string][]string{
		"doc":                             {"doctor "},
		"help chromak":                    {"chromakey "},
		"completion z":                    {"zsh "},
		"bench --dev":                     {"--device "},
		"bench --device c":                {"cpu ", "cuda "},
		"doctor -":                        nil,
		"-i ":                             nil,
		"-i a -y ":                        nil,
		"-i a -c:":                        {"-c:a ", "-c:s ", "-c:v "},
		"-i a -vf scale_n":                {"scale_npp"},
		"-i a -stream_":                   {"-stream_loop "},
		"-i a --no-f":                     {"--no-fuse "},
		"--limit graph":                   {"graph-bytes="},
		"-i a -cr":                        {"-crf ", "-crop "},
		"-i a -loglevel w":                {"warning "},
		"-i a --explain=j":                {"--explain=json "},
		"-i a -vcodec hevc":               {"hevc ", "hevc_nvenc "},
		"-i a -pix_fmt p010l":             {"p010le "},
		"-i a -vf band_":                  {"band_hash"},
		"-i a -vf hflip,unsharp=luma_am":  {"hflip,unsharp=luma_amount="},
		"-lavfi [0:v]chromakey=red:simi":  {"[0:v]chromakey=red:similarity="},
		"-lavfi [0:v]chromakey=simi":      {"[0:v]chromakey=similarity="},
		"-lavfi [0:v]chromakey=color=r":   nil,
		`-lavfi "crop=8:8[a];[a]colorcon`: {`"crop=8:8[a];[a]colorcontrast`, `"crop=8:8[a];[a]colorconv`},
	} {
		words := strings.Split(line, " ")
		found := complete(words[:len(words)-1], words[len(words)-1])
		// Which filters for CUDA there are depends on how FFmpeg was built.
		assert.Equal(t, want, slices.DeleteFunc(found, func(name string) bool { return strings.Contains(name, "_cuda") }), line)
	}
}

// Each shell is given a line with tabs in it, and runs a function in gofilter's place that shows what the line became.
func TestTheShellsComplete(t *testing.T) {
	const typed = "gofilter --dev\tcp\t-i cli\t-c:v hevc_\t--explain=j\t-vf hflip,band_h\t\n"
	const want = "ran --device cpu -i clip.mp4 -c:v hevc_nvenc --explain=json -vf hflip,band_hash"
	const function = `gofilter() { if [ "$1" = completion ]; then command gofilter "$@"; else echo ran "$@"; fi; }; `
	for shell, c := range map[string]struct{ options, setup string }{
		"bash": {"--norc -i", function + "source <(gofilter completion bash)"},
		"zsh":  {"-f -i", function + "autoload compinit; compinit -D -u; source <(gofilter completion zsh)"},
		"fish": {"--no-config -i", `function gofilter; if test "$argv[1]" = completion; command gofilter $argv; else; echo ran $argv; end; end; ` +
			"gofilter completion fish | source"},
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			if shell != "bash" {
				testenv.Long(t)
			}
			programs := filepath.Dir(testenv.Command(t))
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			session := exec.CommandContext(ctx, shell, strings.Fields(c.options)...)
			session.Dir = t.TempDir()
			session.Env = append(os.Environ(), "PATH="+programs+":"+os.Getenv("PATH"), "HOME="+t.TempDir(), "TERM=vt100", "INPUTRC=/dev/null")
			writeFile(t, filepath.Join(session.Dir, "clip.mp4"), "")
			term := onTerminal(t, session)
			session.Stdout, session.Stderr = term.line, term.line
			require.NoError(t, session.Start())
			go func() {
				_ = session.Wait()
				_, _ = term.line.WriteString("\nran nothing\n")
			}()

			term.press(c.setup + "\n" + typed)
			lines := bufio.NewScanner(term.keys)
			for lines.Scan() && !ranSomething.MatchString(lines.Text()) {
				t.Logf("%q", lines.Text())
			}
			assert.Equal(t, want, ranSomething.FindString(lines.Text()))
		})
	}
}

var ranSomething = regexp.MustCompile(`ran [-n].*\w`)
