// Package cli is the gofilter command: it turns FFmpeg's command line into a job, and runs that.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/cli/listing"
	"github.com/gofilter/gofilter/internal/secret"
	"github.com/gofilter/gofilter/pipeline"
)

const (
	exitFailure      = 1
	exitWrongCommand = 2
	exitInterrupted  = 255
)

// usageError marks an error as the fault of the command line.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usage(format string, arguments ...any) error {
	return usageError{fmt.Errorf(format, arguments...)}
}

type subcommand func(ctx context.Context, args []string, stdout io.Writer) error

func subcommands() map[string]subcommand {
	return map[string]subcommand{
		"bench": runBench, "completion": runCompletion, "doctor": runDoctor, "filters": runFilters, "help": runHelp,
	}
}

// Main runs the command, and exits if that fails.
func Main() {
	signal.Ignore(syscall.SIGPIPE) // a closed pipe is then an error like any other
	if _, set := os.LookupEnv("SVT_LOG"); !set {
		_ = os.Setenv("SVT_LOG", "1") // SVT-AV1 writes to standard error by itself: keep that to errors
	}
	err := run(context.Background(), os.Args[1:])
	if err == nil {
		return
	}
	status := exitStatus(err)
	if isNamedFFmpeg() && status == exitWrongCommand {
		status = exitFailure // as FFmpeg's is
	}
	if isNamedFFmpeg() && errors.Is(err, errNoOutput) {
		fmt.Fprintln(os.Stderr, ffmpegNoOutput)
	} else {
		fmt.Fprintln(os.Stderr, "gofilter:", printable(describe(err, os.Args[1:])))
	}
	os.Exit(status)
}

func run(ctx context.Context, args []string) error {
	if len(args) == 0 {
		new(command).greet() // some programs run it so to see its version
		return usage("nothing to do; gofilter -h says how to use it")
	}
	if sub := subcommands()[args[0]]; sub != nil {
		if args[0] != "bench" && len(args) == 2 && (args[1] == "-h" || args[1] == "--help") { // bench has a help of its own
			return runHelp(ctx, nil, os.Stdout)
		}
		return sub(ctx, args[1:], os.Stdout)
	}
	cmd, err := parseCommand(args)
	if err != nil {
		return err
	}
	if !cmd.version {
		cmd.greet()
	}
	switch {
	case cmd.help:
		return printHelp(ctx, cmd.topic)
	case cmd.list != nil:
		return cmd.list(os.Stdout, cmd.topic)
	case cmd.version && isNamedFFmpeg():
		_, err := fmt.Print(listing.Banner(ownVersion()))
		return err
	case cmd.version:
		return printVersions(os.Stdout)
	default:
		return cmd.run(ctx)
	}
}

// describe hides secrets in a complaint about the command line too, which may quote any piece of it.
func describe(err error, args []string) string {
	if !errors.As(err, new(usageError)) {
		return secret.Text(withLimitHint(err))
	}
	var known secret.Known
	for i, arg := range args {
		if known.AddURL(arg); i > 0 && strings.HasPrefix(args[i-1], "-") {
			known.AddOptions(map[string]string{strings.TrimLeft(args[i-1], "-"): arg})
		}
	}
	return known.Hide(withLimitHint(err))
}

func exitStatus(err error) int {
	if errors.Is(err, pipeline.ErrInterrupted) {
		return exitInterrupted
	}
	_, wrongCommand := errors.AsType[usageError](err)
	_, wrongGraph := errors.AsType[*graph.Error](err)
	if wrongCommand || wrongGraph || errors.Is(err, pipeline.ErrInvalidJob) {
		return exitWrongCommand
	}
	return exitFailure
}
