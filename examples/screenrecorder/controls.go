package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/gofilter/gofilter/examples/screenrecorder/internal/portal"
)

// command is what the user asks for, by a signal or a key. The desktop remembers global keys by these names.
type command string

const (
	togglePause command = "pause"
	saveReplay  command = "replay"
	quit        command = "quit"
)

const (
	pauseSignal = syscall.SIGUSR1
	saveSignal  = syscall.SIGUSR2
)

// controls gathers commands from all their sources.
type controls struct {
	commands  chan command
	signals   chan os.Signal
	shortcuts *portal.Shortcuts
	listeners sync.WaitGroup
}

// newControls starts with the signals, which would otherwise kill the program. The caller closes the controls.
func newControls() *controls {
	const backlog = 16
	c := &controls{commands: make(chan command, backlog), signals: make(chan os.Signal, backlog)}
	signal.Notify(c.signals, pauseSignal, saveSignal)
	c.listeners.Go(func() {
		for received := range c.signals {
			c.give(map[os.Signal]command{pauseSignal: togglePause, saveSignal: saveReplay}[received])
		}
	})
	return c
}

// give never blocks, since nothing takes commands while the file is being finished.
func (c *controls) give(order command) {
	select {
	case c.commands <- order:
	default:
	}
}

// bindGlobalKeys returns when the user has confirmed them.
func (c *controls) bindGlobalKeys(ctx context.Context, hasReplay bool) (err error) {
	wanted := []portal.Shortcut{{ID: string(togglePause), Description: "Pause or resume the recording", Trigger: "CTRL+ALT+p"}}
	if hasReplay {
		wanted = append(wanted, portal.Shortcut{ID: string(saveReplay), Description: "Save a replay", Trigger: "CTRL+ALT+r"})
	}
	if c.shortcuts, err = portal.BindShortcuts(ctx, wanted); err != nil {
		return fmt.Errorf("cannot bind global keys: %w; leave out --global-keys, and have the desktop's own shortcuts send SIGUSR1 and SIGUSR2", err)
	}
	for _, bound := range c.shortcuts.Bound {
		slog.Info("global key", "for", bound.ID, "is", bound.Trigger)
	}
	c.listeners.Go(func() {
		id, err := c.shortcuts.Next()
		for ; err == nil; id, err = c.shortcuts.Next() {
			c.give(command(id))
		}
		if !errors.Is(err, portal.ErrClosed) {
			slog.Warn("the global keys no longer work", "cause", err)
		}
	})
	return nil
}

func (c *controls) close() {
	signal.Ignore(pauseSignal, saveSignal)
	signal.Stop(c.signals)
	close(c.signals)
	if c.shortcuts != nil {
		c.shortcuts.Close()
	}
	c.listeners.Wait()
}
