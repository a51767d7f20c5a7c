// Screenrecorder records an X11 screen, and does almost nothing while the screen is still.
//
//	screenrecorder --audio pulse:default talk.mp4
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/jezek/xgb"
	"github.com/spf13/pflag"
)

const (
	pauseSignal = syscall.SIGUSR1
	saveSignal  = syscall.SIGUSR2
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
	controls := make(chan os.Signal, 8)
	signal.Notify(controls, pauseSignal, saveSignal)
	stops := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		stops = append(stops, syscall.SIGHUP)
	}
	stopping, restore := signal.NotifyContext(context.Background(), stops...)
	defer restore()
	context.AfterFunc(stopping, restore) // a second Ctrl-C does not wait

	r, err := openRecorder(stopping, s)
	if err != nil {
		return err
	}
	defer r.close()
	return r.run(stopping.Done(), controls)
}

func exit(status int, err error) {
	fmt.Fprintln(os.Stderr, "screenrecorder:", err)
	os.Exit(status)
}
