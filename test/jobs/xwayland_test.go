package jobs

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/internal/testkit/xvfb"
)

func requireX11grab(t *testing.T) {
	if _, found := av.FindInputFormat("x11grab"); !found {
		t.Skip("this libav has no x11grab")
	}
}

func screenshot(display, window, path string) Job {
	in := Input{Format: "x11grab", URL: display, Options: Options{"draw_mouse": "0", "probesize": "32"}}
	if window != "" {
		in.Options["window_id"] = window
	}
	return Job{Inputs: []Input{in}, Outputs: []Output{{URL: path, Video: Video{Frames: 1}}}}
}

func TestScreenOfRootlessXwaylandIsRefused(t *testing.T) {
	requireX11grab(t)
	f, server := newFixture(t, hwctx.CPU), xvfb.StartXwayland(t, "-rootless")
	t.Setenv("DISPLAY", server.Display)
	for display, window := range map[string]string{server.Display: "", server.Display + ".0+0,0": "", "": "", server.Display + ".0": "0"} {
		job := f.complete(screenshot(display, window, "screen.png"))
		err := Run(f.ctx, job)
		require.ErrorContains(t, err, "would come out black", display)
		assert.ErrorContains(t, err, `screenrecorder, which uses the desktop portal, or one X11 window with the option "window_id"`)
		assert.ErrorContains(t, Run(fault.WithWording(f.ctx, fault.Flags), job), "with -window_id")
		assert.NoFileExists(t, f.path("screen.png"))
	}

	terminal := server.Command("xterm", "-fn", "6x13", "-geometry", "20x5+0+0", "-b", "0", "-bw", "0", "-e", "sleep", "600")
	require.NoError(t, terminal.Start())
	t.Cleanup(func() { _, _ = terminal.Process.Kill(), terminal.Wait() })
	window, err := server.Command("xdotool", "search", "--sync", "--onlyvisible", "--class", "xterm").Output()
	require.NoError(t, err)
	path := f.run(screenshot(server.Display, strings.TrimSpace(string(window)), "window.png"))
	assert.Equal(t, 20*6, f.probe(path).First("video").Width)
}

func TestScreenOfXwaylandInAWindowIsRecorded(t *testing.T) {
	requireX11grab(t)
	const whiteRoot = "-wr"
	f, server := newFixture(t, hwctx.CPU), xvfb.StartXwayland(t, whiteRoot)
	path := f.run(screenshot(server.Display, "", "screen.png"))
	assert.Equal(t, []byte{255, 255, 255}, testmedia.Pixels(t, path, "rgb24")[:3])
}
