// Webrtc is a live studio in a browser. Guests join by WHIP, and the programme goes to viewers by WebRTC and to a recording.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/pipeline"
)

const usage = `Usage: webrtc [OPTIONS]
       webrtc [OPTIONS] CAMERA BACKGROUND
       webrtc [OPTIONS] --screen

Runs a live studio in a browser. Its host is a generated presenter, a keyed camera or clip, or the
X11 screen that DISPLAY names.

`

// config is what the command line says.
type config struct {
	address, recordings      string
	height, kilobits, guests int
	// camera and display are both empty for the generated presenter.
	camera, background, display string
	inputOptions                pipeline.Options
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal does not wait for the recording
	if err := run(ctx, os.Args[1:], os.Stdout); err != nil && !errors.Is(err, pflag.ErrHelp) && !errors.Is(err, context.Cause(ctx)) {
		fmt.Fprintln(os.Stderr, "webrtc:", err)
		os.Exit(1)
	}
}

// run prints the link to stdout, and serves until ctx ends.
func run(ctx context.Context, arguments []string, stdout io.Writer) error {
	c, err := parse(arguments, stdout)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", c.address)
	if err != nil {
		return err
	}
	defer listener.Close()
	s, err := openStudio(ctx, c)
	if err != nil {
		return err
	}
	defer s.compositor.Close()

	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() {
		defer cancel()
		ended <- s.compositor.Run(context.WithoutCancel(ctx)) // Stop ends it, which finishes a recording
	}()
	var players sync.WaitGroup
	if err = s.startHost(ctx, c, &players); err == nil {
		server := newServer(s, c.guests)
		fmt.Fprintf(stdout, "Open http://%s/#%s\n", linkAddress(listener.Addr().(*net.TCPAddr)), server.secrets[director])
		err = server.serve(ctx, listener)
	}
	cancel()
	players.Wait()
	recorded := s.recorder.stop()
	s.compositor.Stop()
	return cmp.Or(<-ended, err, recorded)
}

func parse(arguments []string, help io.Writer) (c config, err error) {
	flags := pflag.NewFlagSet("webrtc", pflag.ContinueOnError)
	flags.Usage = func() { fmt.Fprint(help, usage, flags.FlagUsages()) }
	screen := flags.Bool("screen", false, "show the screen")
	flags.StringVar(&c.address, "listen", "127.0.0.1:8080", "the `address` of the pages")
	flags.IntVar(&c.height, "height", 0, "the picture's height in pixels (default: 720, or the screen's)")
	flags.IntVar(&c.kilobits, "bitrate", 4000, "the highest bit rate of the video, in `kbit/s`")
	flags.IntVar(&c.guests, "guests", 8, "the most guests at one time")
	flags.StringVar(&c.recordings, "recordings", "recordings", "the `folder` for recordings")
	options := flags.StringToStringP("input-option", "i", nil, "`name=value` for the camera or the screen, such as framerate=60")
	if err := flags.Parse(arguments); err != nil {
		return c, err
	}
	c.inputOptions = *options
	switch {
	case c.height < 0 || c.height%2 != 0:
		err = errors.New("--height must be even and above zero")
	case c.kilobits <= 0:
		err = errors.New("--bitrate must be above zero")
	case c.guests < 0:
		err = errors.New("--guests cannot be negative")
	case *screen && flags.NArg() == 0:
		if c.display = os.Getenv("DISPLAY"); c.display == "" {
			err = errors.New("DISPLAY is not set, and --screen needs an X11 screen")
		}
	case !*screen && flags.NArg() == 2 && flags.Arg(0) != "":
		c.camera, c.background = flags.Arg(0), flags.Arg(1)
	case flags.NArg() != 0:
		err = errors.New("give a camera or clip and a background, or --screen, or neither; --help says more")
	case len(c.inputOptions) != 0:
		err = errors.New("-i needs a camera or --screen")
	}
	return c, err
}

// linkAddress names this machine where the listener takes all addresses.
func linkAddress(listening *net.TCPAddr) string {
	if name, err := os.Hostname(); err == nil && listening.IP.IsUnspecified() {
		return fmt.Sprintf("%s:%d", name, listening.Port)
	}
	return listening.String()
}
