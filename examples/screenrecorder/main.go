// Screenrecorder records a Wayland or an X11 desktop, and does almost nothing while the screen is still.
//
//	screenrecorder --desktop-sound --microphone talk.mp4
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/jezek/xgb"
	"github.com/spf13/pflag"
)

func main() {
	useOneProcessor()
	xgb.Logger.SetOutput(io.Discard) // it remarks on a missing .Xauthority, which is no fault
	s, err := parse(os.Args[1:], os.Stdout)
	switch {
	case errors.Is(err, pflag.ErrHelp):
	case err != nil:
		exit(2, err)
	default:
		if err := record(s); err != nil {
			exit(1, err)
		}
	}
}

func record(s settings) error {
	controls := newControls()
	defer controls.close()
	signal.Ignore(syscall.SIGPIPE) // losing the log's reader is no reason to lose the file
	stops := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		stops = append(stops, syscall.SIGHUP)
	}
	stopping, restore := signal.NotifyContext(context.Background(), stops...)
	defer restore()

	// A second Ctrl-C does not wait.
	opened := context.AfterFunc(stopping, restore)
	r, err := openRecorder(stopping, s, controls)
	if err != nil {
		return err
	}
	defer r.close()
	opened()

	keys := openKeyboard(controls.give)
	defer keys.close()
	if keys != nil {
		slog.Info(keysHelp)
	}
	context.AfterFunc(stopping, func() {
		keys.close() // first, since the next signal kills
		restore()
	})
	return r.run(stopping.Done(), controls.commands)
}

func exit(status int, err error) {
	fmt.Fprintln(os.Stderr, "screenrecorder:", err)
	os.Exit(status)
}
