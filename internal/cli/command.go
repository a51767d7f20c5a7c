package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofilter/gofilter/internal/syntax"
	"github.com/gofilter/gofilter/pipeline"
)

// command is a command line that has been parsed.
type command struct {
	job pipeline.Job

	// These global options go into the job once its files are known.
	overwrite, keep                          bool
	copiesTimes, startsAtZero, copiesUnknown bool
	timing                                   pipeline.Timing
	maxJump, audioDrift                      time.Duration
	async                                    int
	volume                                   *int
	gpus                                     gpuChoice
	// resumeFolder keeps the job's chunks, unless it is empty.
	resumeFolder string
	chunkLength  time.Duration
	// extracts says that an input's attachments are to be saved.
	extracts bool

	level slog.Level
	// noStats is nil unless the user has chosen.
	noStats                         *bool
	statsPeriod                     time.Duration
	progressURL, sdpPath            string
	noStdin, hidesBanner, benchmark bool
	cpuLimit                        int64
	// preparations change the whole process, before the job is opened.
	preparations []func() error
	// read lists the files that the command line has had read, and remarks has what parsing it has to say.
	read    []string
	remarks []slog.Record

	// Each of these prints something in place of running the job, unless it is zero.
	explain       func(pipeline.Plan) string
	list          func(w io.Writer, topic string) error
	help, version bool
	topic         string
}

func (c *command) warnf(format string, arguments ...any) {
	c.remarks = append(c.remarks, slog.Record{Level: slog.LevelWarn, Message: fmt.Sprintf(format, arguments...)})
}

func (c *command) notef(format string, arguments ...any) {
	c.remarks = append(c.remarks, slog.Record{Level: slog.LevelDebug, Message: fmt.Sprintf(format, arguments...)})
}

func parseCommand(args []string) (*command, error) {
	globals, groups, err := splitArguments(args)
	if err != nil {
		return nil, err
	}
	c := &command{job: pipeline.Job{AllowUnused: true}, statsPeriod: 500 * time.Millisecond}
	if err := c.parseGlobals(globals); err != nil {
		return nil, err
	}
	if c.help || c.version || c.list != nil {
		if len(groups) > 0 {
			c.topic = groups[0].url
		}
		return c, nil
	}
	for _, g := range groups {
		if err := c.addFile(g); err != nil {
			return nil, err
		}
	}
	if c.extracts && len(c.job.Outputs) == 0 {
		c.job.Outputs = []pipeline.Output{{URL: "-", Format: "null", Duration: noTime, PerStream: []pipeline.StreamSettings{{Codec: pipeline.Copy}}}}
	}
	return c, cmp.Or(c.check(), c.settleGPU())
}

func (c *command) parseGlobals(globals []argument) error {
	// The limits come first, wherever they stand, since they bound the reading of scripts.
	limits := slices.DeleteFunc(slices.Clone(globals), func(a argument) bool { return a.name != limitOption })
	others := slices.DeleteFunc(globals, func(a argument) bool { return a.name == limitOption })
	flags := slices.Concat(c.options(), c.listings(), c.harmless()).flagSet("gofilter")
	for _, a := range append(limits, others...) {
		a, err := c.load(a)
		if err == nil {
			err = apply(flags, a)
		}
		if err != nil {
			return err
		}
	}
	c.completeConfinement()
	c.job.DeviceConfig.Threads = c.job.FilterThreads
	if c.copiesTimes {
		c.job.Timestamps = map[bool]pipeline.Timestamps{false: pipeline.AsStored, true: pipeline.ZeroAtBeginning}[c.startsAtZero]
	}
	return nil
}

func (c *command) addFile(g group) error {
	if g.isInput {
		input, err := c.parseInput(g)
		c.job.Inputs = append(c.job.Inputs, input)
		return err
	}
	output, err := c.parseOutput(g)
	c.job.Outputs = append(c.job.Outputs, output)
	return err
}

var errNoOutput = usage("no output is named; add a file such as out.mp4 at the end, or -f null - to write nothing")

// check lets inputs with no output pass, so that they are described.
func (c *command) check() error {
	switch {
	case c.overwrite && c.keep:
		return usage("-y and -n cannot both be given")
	case len(c.job.Inputs) > 0:
		return nil
	case len(c.job.Outputs) == 0:
		return errNoOutput
	case len(c.job.Graphs) == 0:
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

var levelNames = []string{"quiet", "panic", "fatal", "error", "warning", "info", "verbose", "debug", "trace"}

// setLevel reads FFmpeg's levels by name or number, after any of its flags such as "repeat+".
func (c *command) setLevel(text string) error {
	const quiet, step = -8, 8
	text = text[strings.LastIndex(text, "+")+1:]
	if slices.Contains([]string{"repeat", "level", "time", "datetime"}, strings.TrimPrefix(text, "-")) {
		return nil
	}
	rank := slices.Index(levelNames, text)
	if number, err := strconv.Atoi(text); err == nil {
		rank = min(max(number-quiet, 0)/step, len(levelNames)-1)
	}
	if rank < 0 {
		return errors.New("the levels are " + strings.Join(levelNames, ", "))
	}
	const slogStep = slog.LevelWarn - slog.LevelInfo
	c.level = slog.Level(slices.Index(levelNames, "info")-rank) * slogStep
	return nil
}
