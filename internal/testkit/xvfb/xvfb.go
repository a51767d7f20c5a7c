// Package xvfb starts private X servers for tests and benchmarks.
package xvfb

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// Server is an X server with a display number of its own, which listens on no TCP port.
type Server struct {
	// Display is the value for $DISPLAY.
	Display string
	process *exec.Cmd
}

// Start returns once an Xvfb accepts clients. The options are Xvfb's own.
func Start(width, height, depth int, options ...string) (*Server, error) {
	screen := fmt.Sprintf("%dx%dx%d", width, height, depth)
	return start("Xvfb", nil, append([]string{"-s", "0", "-screen", "0", screen}, options...))
}

func start(program string, env, options []string) (*Server, error) {
	ready, announce, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer ready.Close()
	process := exec.Command(program, append([]string{"-displayfd", "3", "-nolisten", "tcp", "-noreset", "-extension", "GLX"}, options...)...)
	var log bytes.Buffer
	process.Env, process.Stderr, process.ExtraFiles = env, &log, []*os.File{announce}
	process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	err = process.Start()
	if announce.Close(); err != nil {
		return nil, fmt.Errorf("cannot start %s (`make test` installs it): %w", program, err)
	}
	server := &Server{process: process}
	number, err := bufio.NewReader(ready).ReadString('\n')
	if err != nil {
		server.Close()
		return nil, fmt.Errorf("no display came from %s: %w\n%s", program, err, &log)
	}
	server.Display = ":" + strings.TrimSpace(number)
	return server, nil
}

// Command returns a client of the server, which ends with this process at the latest.
func (s *Server) Command(name string, args ...string) *exec.Cmd {
	client := exec.Command(name, args...)
	client.Env = append(os.Environ(), "DISPLAY="+s.Display)
	client.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return client
}

// PID returns the number of the server's process.
func (s *Server) PID() int { return s.process.Process.Pid }

// Close ends the server and waits for it. It may be called again.
func (s *Server) Close() {
	_ = s.process.Process.Signal(syscall.SIGTERM)
	_ = s.process.Wait()
}
