package main

import (
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/syntax"
	"github.com/gofilter/gofilter/pipeline"
)

// command is a command line that has been parsed.
type command struct {
	job   pipeline.Job
	level slog.Level
	// explain prints the plan in place of running the job, unless it is nil.
	explain     func(pipeline.Plan) string
	progressURL string
	// scripts are the files that graphs were read from.
	scripts []string

	overwrite, keep  bool
	noStdin, noStats bool
	help, version    bool
	helpTopic        []string
}

func (c *command) flags() *pflag.FlagSet {
	flags := newFlagSet()
	flags.Func("filter_complex", "run a `GRAPH` with any number of inputs and outputs", func(text string) error {
		c.job.Graphs = append(c.job.Graphs, text)
		return nil
	})
	flags.Func("filter_complex_script", "read such a graph from a `FILE`", func(path string) error {
		text, err := readScript(path, c.job.Limits)
		c.job.Graphs = append(c.job.Graphs, text)
		return err
	})
	parsed(flags, &c.job.FilterThreads, "filter_threads", "give each filter at most `N` threads", atLeast(0))
	parsed(flags, &c.job.DeviceConfig, "device", "use this `DEVICE`: auto, cpu, cuda or cuda:N", parseDevice)
	offer(flags, "device", slices.Sorted(maps.Keys(deviceKinds))...)
	choice(flags, &c.explain, "explain", "print the plan and write nothing; also =json or =dot", planFormats)
	flags.Lookup("explain").NoOptDefVal = "text"
	flags.BoolVar(&c.job.NoFuse, "no-fuse", false, "run neighbouring filters in separate passes")
	c.declareSafety(flags)
	flags.BoolVar(&c.overwrite, "y", false, "replace files that exist")
	flags.BoolVar(&c.keep, "n", false, "never replace a file, and do not ask")
	parsed(flags, &c.level, "v", "print messages down to this `LEVEL`: quiet, error, warning, info or verbose", parseLevel)
	offer(flags, "v", levelNames...)
	flags.StringVar(&c.progressURL, "progress", "", "write progress as key=value lines to a `FILE`, pipe:1 or pipe:2")
	toggle(flags, &c.noStats, true, "nostats", "show no progress bar and no summary")
	toggle(flags, &c.noStats, false, "stats", "")
	toggle(flags, &c.noStdin, true, "nostdin", "never ask a question, and do not stop at q")
	toggle(flags, &c.noStdin, false, "stdin", "")
	flags.Bool("hide_banner", false, "") // there is none
	flags.BoolVar(&c.version, "version", false, "print the versions of gofilter and libav")
	flags.BoolVar(&c.help, "h", false, "print this help")
	return flags
}

func parseCommand(args []string) (*command, error) {
	globals, groups, err := splitArguments(args)
	if err != nil {
		return nil, err
	}
	c := &command{}
	c.noteScripts(globals)
	// The limits come first, wherever they stand, since they bound the reading of scripts.
	limits := slices.DeleteFunc(slices.Clone(globals), func(o option) bool { return o.name != limitFlag })
	others := slices.DeleteFunc(globals, func(o option) bool { return o.name == limitFlag })
	if err := parseGroup(c.flags(), append(limits, others...), nil); err != nil {
		return nil, err
	}
	c.completeConfinement()
	if c.help && len(groups) == 1 {
		if filter, found := strings.CutPrefix(groups[0].url, "filter="); found {
			c.helpTopic = []string{filter}
		}
	}
	if c.help || c.version {
		return c, nil
	}
	c.job.DeviceConfig.Threads = c.job.FilterThreads
	for _, g := range groups {
		if err := c.addFile(g); err != nil {
			return nil, err
		}
	}
	return c, c.check()
}

func (c *command) addFile(g group) error {
	if g.isInput {
		input, err := parseInput(g)
		c.job.Inputs = append(c.job.Inputs, input)
		return err
	}
	c.noteScripts(g.options)
	output, err := parseOutput(g, c.job.Limits)
	output.Overwrite = c.overwrite
	c.job.Outputs = append(c.job.Outputs, output)
	return err
}

func (c *command) noteScripts(options []option) {
	for _, o := range options {
		if strings.Contains(o.name, "_script") {
			c.scripts = append(c.scripts, o.value)
		}
	}
}

func (c *command) check() error {
	switch {
	case c.overwrite && c.keep:
		return usage("-y and -n cannot both be given")
	case len(c.job.Outputs) == 0:
		return usage("no output is named; add a file such as out.mp4 at the end, or -f null - to write nothing")
	case len(c.job.Inputs) == 0 && len(c.job.Graphs) == 0:
		return missingInput(c.job.Outputs[0].URL)
	}
	return nil
}

// missingInput guesses what the first word that is no option was meant to be.
func missingInput(word string) error {
	switch {
	case subcommands()[word] != nil:
		return usage("a subcommand comes first, with no options before it: gofilter %s", word)
	case strings.ContainsAny(word, "./"):
		return usage("no input is named; each input has -i before it, as in: gofilter -i in.mp4 out.mp4")
	}
	suggestion := syntax.Suggest(word, append(slices.Sorted(maps.Keys(subcommands())), "-version"))
	return usage("no input is named, and %q is no subcommand%s", word, suggestion)
}

var deviceKinds = map[string]hwctx.Kind{"auto": hwctx.Auto, "cpu": hwctx.CPU, "cuda": hwctx.CUDA}

func parseDevice(text string) (hwctx.Config, error) {
	name, number, numbered := strings.Cut(text, ":")
	kind, found := deviceKinds[name]
	index, err := strconv.ParseUint(number, 10, 16)
	if !found || numbered && (kind != hwctx.CUDA || err != nil) {
		return hwctx.Config{}, errors.New("the choices are auto, cpu, cuda and cuda:N")
	}
	return hwctx.Config{Kind: kind, Index: int(index)}, nil
}

var levelNames = []string{"quiet", "panic", "fatal", "error", "warning", "info", "verbose", "debug", "trace"}

// parseLevel reads FFmpeg's levels by name or number, after any of its flags such as "repeat+".
func parseLevel(text string) (slog.Level, error) {
	const quiet, step = -8, 8
	text = text[strings.LastIndex(text, "+")+1:]
	rank := slices.Index(levelNames, text)
	if number, err := strconv.Atoi(text); err == nil {
		rank = min(max(number-quiet, 0)/step, len(levelNames)-1)
	}
	if rank < 0 {
		return 0, errors.New("the levels are " + strings.Join(levelNames, ", "))
	}
	const slogStep = slog.LevelWarn - slog.LevelInfo
	return slog.Level(slices.Index(levelNames, "info")-rank) * slogStep, nil
}
