package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
)

// servePortal runs the recorder's stand-in portal, and returns the environment that leads to it.
func servePortal(server *exec.Cmd) (env []string, stop func() error, err error) {
	input, err := server.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	output, err := server.StdoutPipe()
	if err != nil {
		return nil, nil, err
	}
	server.Stderr = os.Stderr
	if err := server.Start(); err != nil {
		return nil, nil, err
	}
	stop = func() error { return errors.Join(input.Close(), server.Wait()) }
	for lines := bufio.NewScanner(output); lines.Scan() && lines.Text() != ""; {
		env = append(env, lines.Text())
	}
	if len(env) == 0 {
		return nil, nil, fmt.Errorf("the stand-in portal has not started: %w", stop())
	}
	return env, stop, nil
}
