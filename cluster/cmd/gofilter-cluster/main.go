// Command gofilter-cluster runs gofilter's jobs in chunks on many machines, through Temporal.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/pflag"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/gofilter/gofilter/cluster/internal/step"
	"github.com/gofilter/gofilter/internal/cli"
	"github.com/gofilter/gofilter/internal/secret"
	"github.com/gofilter/gofilter/internal/syntax"
)

const help = `gofilter-cluster runs gofilter's jobs in chunks on many machines, through Temporal.

  gofilter-cluster trial [COMMAND]      Start a local server and two workers on this folder
  gofilter-cluster worker --store PLACE Take work from a server
  gofilter-cluster submit COMMAND       Run a gofilter command line, or with --list a file of them
  gofilter-cluster status [JOB...]      Show some jobs, or the latest
  gofilter-cluster cancel JOB...        Stop jobs, and remove their pieces

Each has --help. The server is that of TEMPORAL_ADDRESS or of Temporal's own profile, and otherwise localhost:7233.
`

const (
	exitFailure      = 1
	exitWrongCommand = 2
	exitInterrupted  = 255
)

// usageError marks an error as the fault of the command line.
type usageError struct{ error }

func usage(format string, arguments ...any) error {
	return usageError{fmt.Errorf(format, arguments...)}
}

var subcommands = map[string]func(ctx context.Context, args []string) error{
	"trial": runTrial, "worker": runWorker, "submit": runSubmit, "status": runStatus, "cancel": runCancel,
}

func main() {
	step.ServeIfChild()
	ctx, release := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, release) // a second signal ends the process at once
	err := run(ctx, os.Args[1:])
	if err == nil || errors.Is(err, pflag.ErrHelp) {
		return
	}
	say("gofilter-cluster: %v", err)
	switch {
	case errors.As(err, new(usageError)):
		os.Exit(exitWrongCommand)
	case ctx.Err() != nil:
		os.Exit(exitInterrupted)
	}
	os.Exit(exitFailure)
}

func run(ctx context.Context, args []string) error {
	switch {
	case len(args) == 0:
		fmt.Fprint(os.Stderr, help)
		return usage("no subcommand is named")
	case slices.Contains([]string{"-h", "--help", "help"}, args[0]):
		fmt.Print(help)
		return nil
	case subcommands[args[0]] == nil:
		return usage("there is no subcommand %q%s", args[0], syntax.Suggest(args[0], slices.Sorted(maps.Keys(subcommands))))
	}
	return subcommands[args[0]](ctx, args[1:])
}

// say writes a line for the user, which may quote a stranger's job.
func say(format string, arguments ...any) {
	fmt.Fprintln(os.Stderr, cli.Printable(secret.Text(fmt.Sprintf(format, arguments...))))
}

func newFlags(synopsis string) *pflag.FlagSet {
	flags := pflag.NewFlagSet(synopsis, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.Usage = func() { fmt.Printf("Usage: gofilter-cluster %s\n%s", synopsis, flags.FlagUsages()) }
	return flags
}

func parseFlags(flags *pflag.FlagSet, args []string) error {
	err := flags.Parse(args)
	if err != nil && !errors.Is(err, pflag.ErrHelp) {
		return usageError{err}
	}
	return err
}

// connect takes the address, the namespace, TLS and an API key from where Temporal's own tools do.
func connect(ctx context.Context) (client.Client, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, err
	}
	options.Logger = log.NewStructuredLogger(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
	c, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("cannot reach Temporal; set TEMPORAL_ADDRESS, or start gofilter-cluster trial: %w", err)
	}
	return c, nil
}
