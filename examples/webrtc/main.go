// Webrtc shows a screen, or a camera keyed over a background, in a browser.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/pipeline"
)

const usage = `Usage: webrtc [OPTIONS] CAMERA BACKGROUND
       webrtc [OPTIONS] --screen

Shows a keyed camera or clip, or the X11 screen that DISPLAY names, in a browser.

`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout)
	interrupted := ctx.Err() != nil
	stop()
	if err != nil && !interrupted && !errors.Is(err, pflag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "webrtc:", err)
		os.Exit(1)
	}
}

// run prints the link to stdout, and serves until ctx ends.
func run(ctx context.Context, arguments []string, stdout io.Writer) error {
	show, address, err := parse(arguments, stdout)
	if err != nil {
		return err
	}
	if show.device, err = hwctx.Open(hwctx.Config{}); err != nil {
		return err
	}
	defer show.device.Close()

	// A wrong name should be reported now, and not to the first viewer.
	trial, err := show.open(ctx, nil, func(context.Context, pipeline.Packet) error { return nil })
	if err != nil {
		return err
	}
	trial.Close()

	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	server := newServer(&broadcast{show: show})
	fmt.Fprintf(stdout, "Open http://%s/#%s\n", linkAddress(listener.Addr().(*net.TCPAddr)), server.secret)
	return server.serve(ctx, listener)
}

func parse(arguments []string, help io.Writer) (s show, address string, err error) {
	flags := pflag.NewFlagSet("webrtc", pflag.ContinueOnError)
	flags.Usage = func() { fmt.Fprint(help, usage, flags.FlagUsages()) }
	screen := flags.Bool("screen", false, "show the screen")
	flags.StringVar(&address, "listen", "127.0.0.1:8080", "the `address` of the page")
	flags.IntVar(&s.height, "height", 0, "the picture's height in pixels (default: 720, or the screen's)")
	flags.IntVar(&s.kilobits, "bitrate", 4000, "the highest bit rate, in `kbit/s`")
	options := flags.StringToStringP("input-option", "i", nil, "`name=value` for the camera or the screen, such as framerate=60")
	if err := flags.Parse(arguments); err != nil {
		return s, "", err
	}
	switch {
	case s.height < 0 || s.height%2 != 0:
		err = errors.New("--height must be even and above zero")
	case s.kilobits <= 0:
		err = errors.New("--bitrate must be above zero")
	case *screen && flags.NArg() == 0:
		err = s.useScreen(os.Getenv("DISPLAY"), *options)
	case !*screen && flags.NArg() == 2:
		s.useCamera(flags.Arg(0), flags.Arg(1), *options)
	default:
		err = errors.New("give a camera or clip and a background, or --screen; --help says more")
	}
	return s, address, err
}

// linkAddress names this machine where the listener takes all addresses.
func linkAddress(listening *net.TCPAddr) string {
	if name, err := os.Hostname(); err == nil && listening.IP.IsUnspecified() {
		return fmt.Sprintf("%s:%d", name, listening.Port)
	}
	return listening.String()
}
