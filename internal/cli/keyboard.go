package cli

import (
	"bytes"
	"errors"
	"os"
	"regexp"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/gofilter/gofilter/pipeline"
)

var namesStdin = regexp.MustCompile(`^-$|\b(pipe|fd):0?$|/dev/stdin$|/fd/0$`)

// mayReadKeys reports whether standard input is free for questions and for q.
func (c *command) mayReadKeys() bool {
	return !c.noStdin && !slices.ContainsFunc(c.job.Inputs, func(in pipeline.Input) bool { return namesStdin.MatchString(in.URL) })
}

// keyboard watches standard input for q.
type keyboard struct {
	mu       sync.Mutex
	released bool
	// original holds the terminal's settings, if they have been changed.
	original *unix.Termios
}

// waitForQuit reports whether q has come. It returns false when none can.
func (k *keyboard) waitForQuit() bool {
	if !term.IsTerminal(unix.Stdin) {
		return quitIsPiped()
	}
	// A job can be moved to the background and back at any time, and the shell then resets the terminal.
	const recheck = 250 * time.Millisecond
	var typed [64]byte
	for k.takeTerminal() {
		if !inForeground() {
			time.Sleep(recheck)
		} else if stdinIsReady(recheck) && inForeground() {
			count, err := os.Stdin.Read(typed[:])
			if quit := bytes.ContainsRune(typed[:count], 'q'); quit || err != nil {
				return quit
			}
		}
	}
	return false
}

// takeTerminal has keys delivered unseen and without Enter. It returns false once the keyboard is released.
func (k *keyboard) takeTerminal() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	settings, err := unix.IoctlGetTermios(unix.Stdin, unix.TCGETS)
	if k.released || err != nil {
		return false
	}
	// If lines are not being edited, the terminal is ours already, or that of another job, which will restore it.
	if settings.Lflag&unix.ICANON != 0 && inForeground() {
		k.original = new(*settings)
		settings.Lflag &^= unix.ICANON | unix.ECHO
		settings.Cc[unix.VMIN], settings.Cc[unix.VTIME] = 1, 0
		return unix.IoctlSetTermios(unix.Stdin, unix.TCSETS, settings) == nil
	}
	return true
}

// release puts the terminal back as it was.
func (k *keyboard) release() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.original != nil && inForeground() {
		_ = unix.IoctlSetTermios(unix.Stdin, unix.TCSETS, k.original) // it may have been closed
	}
	k.released, k.original = true, nil
}

// inForeground is false where touching the terminal would have the kernel suspend the process.
func inForeground() bool {
	group, err := unix.IoctlGetUint32(unix.Stdin, unix.TIOCGPGRP)
	return err != nil || int(group) == unix.Getpgrp()
}

// stdinIsReady waits until a read would not block, but no longer than limit unless that is negative.
func stdinIsReady(limit time.Duration) bool {
	for {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(unix.Stdin), Events: unix.POLLIN}}, int(limit.Milliseconds()))
		if !errors.Is(err, unix.EINTR) {
			return ready > 0
		}
	}
}

// quitIsPiped waits for the first words on a pipe or a socket, which is how programs stop FFmpeg. Anything
// but a lone q is left there, since it may be the list that a shell loop around gofilter is reading.
func quitIsPiped() bool {
	waiting := make([]byte, len("q\r\n")+1)
	if !stdinIsReady(-time.Millisecond) {
		return false
	}
	count, err := peekAtStdin(waiting)
	if err != nil || !slices.Contains([]string{"q", "q\n", "q\r\n"}, string(waiting[:count])) {
		return false
	}
	_, err = os.Stdin.Read(waiting[:count])
	return err == nil
}

func peekAtStdin(buffer []byte) (int, error) {
	if count, _, err := unix.Recvfrom(unix.Stdin, buffer, unix.MSG_PEEK|unix.MSG_DONTWAIT); !errors.Is(err, unix.ENOTSOCK) {
		return count, err
	}
	copied, sink, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer copied.Close()
	_, err = unix.Tee(unix.Stdin, int(sink.Fd()), len(buffer), unix.SPLICE_F_NONBLOCK)
	if err := errors.Join(err, sink.Close()); err != nil {
		return 0, err
	}
	return copied.Read(buffer)
}
