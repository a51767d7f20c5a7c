package main

import (
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

var keyCommands = map[byte]command{'p': togglePause, ' ': togglePause, 'r': saveReplay, 'q': quit}

const keysHelp = "p or space pauses, r saves a replay, q stops"

// keyboard reads single keys from the terminal, while the program is in its foreground. A nil one does nothing.
type keyboard struct {
	// terminal is opened apart from standard input, so that closing it ends a read.
	terminal *os.File
	// original is the terminal's mode, or nil while that is in force.
	original *unix.Termios
	closing  chan struct{}
	once     sync.Once
	workers  sync.WaitGroup
}

// openKeyboard returns nil unless standard input is the program's terminal.
func openKeyboard(give func(command)) *keyboard {
	if _, err := unix.IoctlGetUint32(unix.Stdin, unix.TIOCGPGRP); err != nil {
		return nil
	}
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return nil
	}
	// Touching the terminal from the background must not stop the recording.
	signal.Ignore(syscall.SIGTTIN, syscall.SIGTTOU)
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGTSTP, syscall.SIGCONT, syscall.SIGQUIT)
	k := &keyboard{terminal: terminal, closing: make(chan struct{})}
	k.takeOver()
	k.workers.Go(func() { k.keepMode(signals) })
	k.workers.Go(func() { k.read(give) })
	return k
}

// pollInterval is how soon a return to the foreground is seen. A shell's fg sends no signal to a job that is running.
const pollInterval = 500 * time.Millisecond

func (k *keyboard) read(give func(command)) {
	const escape = 0x1B
	typed := make([]byte, 64)
	for {
		count, err := k.terminal.Read(typed)
		for _, key := range typed[:count] {
			if key == escape {
				break // the rest is the code of a special key
			}
			if order, known := keyCommands[key]; known {
				give(order)
			}
		}
		if errors.Is(err, os.ErrClosed) {
			return
		}
		if err != nil { // in the background, or the terminal has gone
			select {
			case <-k.closing:
				return
			case <-time.After(pollInterval):
			}
		}
	}
}

// keepMode gives the terminal back whenever the program is suspended or ends.
func (k *keyboard) keepMode(signals chan os.Signal) {
	defer signal.Stop(signals)
	defer k.giveBack()
	for {
		var poll <-chan time.Time
		if k.takeOver(); k.original == nil {
			poll = time.After(pollInterval)
		}
		select {
		case <-k.closing:
			return
		case <-poll:
		case received := <-signals:
			k.giveBack()
			switch received {
			case syscall.SIGTSTP:
				suspend(signals)
			case syscall.SIGQUIT:
				signal.Stop(signals)
				_ = syscall.Kill(os.Getpid(), syscall.SIGQUIT)
				return
			}
		}
	}
}

// suspend returns when the program has been continued.
func suspend(signals <-chan os.Signal) {
	_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
	for received := range signals {
		if received == syscall.SIGCONT {
			return
		}
	}
}

func inForeground() bool {
	group, err := unix.IoctlGetUint32(unix.Stdin, unix.TIOCGPGRP)
	return err == nil && int(group) == unix.Getpgrp()
}

// takeOver turns off only line editing and echo, so that Ctrl-C and the log work as before.
func (k *keyboard) takeOver() {
	if k.original != nil || !inForeground() {
		return
	}
	original, err := unix.IoctlGetTermios(unix.Stdin, unix.TCGETS)
	if err != nil {
		return
	}
	mode := *original
	mode.Lflag &^= unix.ICANON | unix.ECHO
	mode.Cc[unix.VMIN], mode.Cc[unix.VTIME] = 1, 0
	// Flushing discards what was typed earlier, and so was not meant as a command.
	if unix.IoctlSetTermios(unix.Stdin, unix.TCSETSF, &mode) == nil {
		k.original = original
	}
}

// giveBack leaves the mode alone if a shell has taken the terminal meanwhile.
func (k *keyboard) giveBack() {
	if k.original != nil && inForeground() {
		_ = unix.IoctlSetTermios(unix.Stdin, unix.TCSETS, k.original)
	}
	k.original = nil
}

// close returns when the terminal has its mode back. It may be called again, and on any goroutine.
func (k *keyboard) close() {
	if k == nil {
		return
	}
	k.once.Do(func() {
		close(k.closing)
		_ = k.terminal.Close()
		k.workers.Wait()
	})
}
