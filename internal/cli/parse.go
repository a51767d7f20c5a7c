package cli

import (
	"errors"
	"log/slog"
	"time"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/secret"
	"github.com/gofilter/gofilter/pipeline"
)

// Remote is a command line whose job will run on other machines.
type Remote struct {
	Job         pipeline.Job
	Overwrite   bool
	ChunkLength time.Duration
	Warnings    []string
}

// ParseRemote reads the scripts and attachments that a command line names, and refuses the options that act on the
// command's own process. Its errors show no secrets.
func ParseRemote(args []string) (Remote, error) {
	c, err := parseCommand(args)
	if err == nil {
		err = c.checkRemote()
	}
	if err != nil {
		return Remote{}, errors.New(describe(usageError{err}, args))
	}
	remote := Remote{Job: c.job, Overwrite: c.overwrite, ChunkLength: c.chunkLength}
	for _, remark := range c.remarks {
		if remark.Level >= slog.LevelWarn {
			remote.Warnings = append(remote.Warnings, secret.Text(remark.Message))
		}
	}
	return remote, nil
}

func (c *command) checkRemote() error {
	switch {
	case c.help || c.version || c.list != nil || c.explain != nil:
		return errors.New("this command prints something and runs no job; give it to gofilter itself")
	case c.resumeFolder != "":
		return errors.New("--resume is for one machine; a cluster keeps the chunks in its store")
	case c.progressURL != "" || c.sdpPath != "":
		return errors.New("-progress and -sdp_file do not work on a cluster")
	case c.cpuLimit != 0 || c.benchmark || len(c.preparations) > 0:
		return errors.New("-timelimit, -benchmark, -cpuflags, -cpucount and -max_alloc are for one process, and do not work on a cluster")
	case len(c.job.Outputs) == 0:
		return errNoOutput
	}
	return nil
}

// ParseDevice reads a value of --device.
func ParseDevice(text string) (hwctx.Config, error) { return parseDevice(text) }

// ReadText reads a file of at most so many bytes as a script is read, whatever its byte order mark and line endings.
func ReadText(path string, maxBytes int) (string, error) {
	return readScript(path, graph.Limits{GraphBytes: maxBytes})
}

// Printable replaces the characters with which a stranger's text could steer a terminal.
func Printable(text string) string { return printable(text) }

// IsChatter reports whether the command leaves out the lines of libav's that have this source and level.
func IsChatter(source string, level slog.Level) bool { return isChatter(source, level) }
