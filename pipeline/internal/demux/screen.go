package demux

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/pipeline/internal/xserver"
)

// checkScreen refuses a screen that x11grab would record as black. It comes after libav has connected, since an X
// server may reset or exit when its only client leaves.
func (in *Demuxer) checkScreen() error {
	if in.Format != "x11grab" || in.namesWindow() {
		return nil
	}
	display, _, _ := strings.Cut(in.URL, "+") // an offset may follow
	if !xserver.IsRootless(display) {
		return nil
	}
	return fmt.Errorf("it is a rootless X server, such as the Xwayland of a Wayland desktop, so its screen would come out black; "+
		"record the desktop with gofilter's examples/screenrecorder, which uses the desktop portal, or one X11 window with %s",
		in.Say(`the option "window_id"`, "-window_id"))
}

// namesWindow leaves a value that is no number for libav to judge. Zero stands for the root window.
func (in *Demuxer) namesWindow() bool {
	text, given := in.Options["window_id"]
	id, err := strconv.ParseInt(text, 0, 64)
	return given && (err != nil || id != 0)
}
