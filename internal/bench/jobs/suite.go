package main

import (
	"fmt"
	"path/filepath"
	"slices"
)

var (
	quiet    = words("-v", "error", "-nostdin", "-y")
	software = words("-c:v", "libx264", "-preset", "ultrafast")
	discard  = words("-f", "null", "-")
)

func words(args ...string) []string { return args }

// A job's first command is ours, and the others are its peers.
type job struct {
	name     string
	commands []command
}

type command struct {
	name string
	args []string
}

// suite makes the commands for one size, with their files in one folder.
type suite struct {
	settings
	width, height int
	folder        string
	// needs has the command that must have run before a path is read. It is nil once that has.
	needs map[string]*command
}

func (s suite) size() string { return fmt.Sprintf("%dx%d", s.width, s.height) }

func (s suite) path(name string) string { return filepath.Join(s.folder, name) }

func (s suite) encodeTo(name string) []string { return append(slices.Clone(software), s.path(name)) }

func (s suite) theirs(name string, args ...[]string) command {
	return command{name, slices.Concat([]string{s.ffmpeg}, quiet, slices.Concat(args...))}
}

func (s suite) ours(name string, args ...[]string) command {
	return command{name, slices.Concat([]string{s.gofilter, "--device", s.device}, quiet, slices.Concat(args...))}
}

// both returns a job in which the two programs get the same arguments.
func (s suite) both(name string, args ...[]string) job {
	return job{name, []command{s.ours("gofilter", args...), s.theirs("ffmpeg", args...)}}
}

// input returns the path of a file that ffmpeg is to make, if a job that reads it is run.
func (s suite) input(name string, args ...[]string) string {
	path := s.path(name)
	if _, known := s.needs[path]; !known {
		s.needs[path] = new(s.theirs(name, slices.Concat(args...), words(path)))
	}
	return path
}

// makeInputs makes those of a job that no other job has needed.
func (s suite) makeInputs(j job) error {
	for _, arg := range j.commands[0].args {
		if maker := s.needs[arg]; maker != nil {
			if _, err := measure(*maker); err != nil {
				return err
			}
			s.needs[arg] = nil
		}
	}
	return nil
}
