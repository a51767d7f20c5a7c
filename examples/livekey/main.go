// Livekey keys a camera or a looping clip over a background, and streams the result by RTMP or SRT.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/pipeline"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout, slog.Default())
	interrupted := ctx.Err() != nil
	stop()
	if err != nil && !interrupted && !errors.Is(err, pflag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "livekey:", err)
		os.Exit(1)
	}
}

// run streams until ctx ends or an input fails. The pipeline is opened once and outlasts any number of
// connections, so the camera stays open and the clip plays on while the server is away.
func run(ctx context.Context, arguments []string, help io.Writer, log *slog.Logger) error {
	s, err := parse(arguments, help)
	if err != nil {
		return err
	}
	link, err := newUplink(s.destination, log)
	if err != nil {
		return err
	}
	p, err := pipeline.Open(ctx, s.job(link.offer, log))
	if err != nil {
		return err
	}
	defer p.Close()
	if len(s.key) > 0 {
		if err := p.SetOptions(keyer, s.key...); err != nil {
			return err
		}
	}

	// Whichever of the two ends first ends the other.
	ctx, end := context.WithCancelCause(ctx)
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		end(link.maintain(ctx, p.ForceKeyframe))
	}()
	end(cmp.Or(p.Run(ctx), errCameraEnded))
	<-sent
	return context.Cause(ctx)
}

var errCameraEnded = errors.New("the camera has ended")
