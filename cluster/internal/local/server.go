// Package local runs Temporal's development server on loopback, for the trial, the tests and the benchmark.
package local

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
)

const (
	host         = "127.0.0.1"
	startTimeout = time.Minute
)

// Server is a server that has been started. The caller stops it.
type Server struct {
	Address string
	Client  client.Client

	process *os.Process
	ended   chan struct{}
}

// FreePort returns a port on which nothing listens now.
func FreePort() (int, error) { return tryPort(0) }

func tryPort(port int) (int, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

// Start returns once the server answers. It keeps its state in a database file, or with "" in memory.
func Start(ctx context.Context, port int, database string) (*Server, error) {
	port, err := tryPort(port) // another server would otherwise answer in its place
	if err != nil {
		return nil, err
	}
	cmd := exec.Command("temporal", "server", "start-dev", "--ip", host, "--port", strconv.Itoa(port), "--headless",
		"--db-filename", database, "--log-level", "error", "--disable-config-env", "--disable-config-file")
	var messages strings.Builder
	cmd.Env, cmd.Stderr = append(os.Environ(), "TEMPORAL_VERSION_CHECK_DISABLED=1"), &messages
	// In a session of its own, it outlives a Ctrl-C until the workers have stopped.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("the program temporal is not on the PATH; install Temporal's CLI, which conda-forge has as temporalio-cli")
	} else if err != nil {
		return nil, err
	}
	s := &Server{Address: net.JoinHostPort(host, strconv.Itoa(port)), process: cmd.Process, ended: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // its messages say more
		close(s.ended)
	}()
	if err := s.connect(ctx); err != nil {
		s.Stop()
		return nil, fmt.Errorf("Temporal's server has not started: %w\n%s", err, &messages) //nolint:staticcheck // a name
	}
	return s, nil
}

func (s *Server) connect(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	logger := log.NewStructuredLogger(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})))
	for {
		if s.Client, err = client.DialContext(ctx, client.Options{HostPort: s.Address, Logger: logger}); err == nil {
			return nil
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
			return err
		case <-s.ended:
			return errors.New("it has exited")
		}
	}
}

// Stop kills the server. It may be called again.
func (s *Server) Stop() {
	if s.Client != nil {
		s.Client.Close()
	}
	_ = s.process.Kill() // it may have ended
	<-s.ended
}
