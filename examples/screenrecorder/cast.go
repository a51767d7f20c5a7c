package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/gofilter/gofilter/examples/screenrecorder/internal/pipewire"
	"github.com/gofilter/gofilter/examples/screenrecorder/internal/portal"
	"github.com/gofilter/gofilter/frame"
)

// firstPictureTimeout counts from the user's consent, which itself may take any time.
const firstPictureTimeout = 30 * time.Second

// cast is a screen or a window that the desktop portal shares through PipeWire.
type cast struct {
	*pipewire.Stream
	source     portal.Source
	permission *portal.Cast
	watcher    sync.WaitGroup
}

// openCast returns when the user has agreed and the first picture has come.
func openCast(ctx context.Context, s screenSettings, fps int) (screen, error) {
	c := &cast{source: portal.Monitor}
	if s.window {
		c.source = portal.Window
	}
	slog.Info("asking the desktop portal which " + c.source.String() + " to record")
	switch err := c.open(ctx, s, fps); {
	case errors.Is(err, portal.ErrMissing):
		return nil, fmt.Errorf("cannot record the %v: %w; install xdg-desktop-portal and your desktop's backend for it, "+
			"such as xdg-desktop-portal-gnome, -kde or -wlr, or name an X11 screen with --display", c.source, err)
	case err != nil:
		return nil, fmt.Errorf("cannot record the %v: %w", c.source, err)
	}
	return c, nil
}

func (c *cast) open(ctx context.Context, s screenSettings, fps int) (err error) {
	if c.permission, err = portal.OpenCast(ctx, c.source, s.cursor); err != nil {
		return err
	}
	defer c.permission.Remote.Close()
	if s.cursor && !c.permission.HasCursor {
		slog.Warn("this desktop's portal cannot show the cursor")
	}
	// A compositor skips a refresh that comes a little early, so a limit of just the frame rate would fall short of it.
	c.Stream, err = pipewire.Open(pipewire.Config{
		Remote: c.permission.Remote, Node: c.permission.Node, MaxRate: 2 * fps, Region: s.region, Cursor: s.cursor, NoDamage: s.everyFrame,
	})
	if err != nil {
		c.permission.Close()
		return err
	}
	c.watcher.Go(func() { c.End(c.permission.Wait()) })
	ctx, cancel := context.WithTimeoutCause(ctx, firstPictureTimeout, fmt.Errorf("the desktop has sent no picture in %v", firstPictureTimeout))
	defer cancel()
	if err = c.Await(ctx); err != nil {
		c.Close()
	}
	return err
}

func (c *cast) Changed() (bool, error) {
	changed, err := c.Stream.Changed()
	return changed, c.explain(err)
}

func (c *cast) Capture() (*frame.Frame, error) {
	f, err := c.Stream.Capture()
	return f, c.explain(err)
}

func (c *cast) Err() error { return c.explain(c.Stream.Err()) }

// explain has one wording, since chance decides whether the portal or PipeWire first tells of a revocation.
func (c *cast) explain(err error) error {
	if err != nil {
		return fmt.Errorf("the desktop no longer shares the %v: %w", c.source, err)
	}
	return nil
}

func (c *cast) Close() {
	c.Stream.Close()
	c.permission.Close()
	c.watcher.Wait()
}
