package cli

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
)

const vsync = "vsync"

// options returns those that may stand anywhere.
func (c *command) options() optionTable {
	job := &c.job
	return optionTable{
		{usage: "filter_complex GRAPH", aliases: "lavfi", value: calls(c.addGraph),
			help: "Run a [graph](graphs.md) with any number of inputs and outputs. May be repeated"},
		{usage: "filter_complex_script FILE", value: c.script(calls(c.addGraph)),
			help: "Read such a graph from a file. It may be UTF-8, or UTF-16 with a byte order mark, with any line endings"},
		{usage: "filter_threads N", aliases: "filter_complex_threads", value: into(&job.FilterThreads, atLeast(0)),
			help: "Give each filter at most N threads"},
		{usage: "device DEVICE", value: into(&job.DeviceConfig, parseDevice, slices.Sorted(maps.Keys(deviceKinds))...),
			help: "Use `auto`, `cpu`, `cuda[:N]`, `opencl[:N]` or `vaapi[:NODE]`. See [Devices](#devices)"},
		{usage: "init_hw_device TYPE=NAME:DEVICE", value: calls(c.gpus.declare),
			help: "Name a GPU of the type `cuda`, `vaapi`, `qsv`, `drm`, `opencl` or `vulkan`, for whatever needs one of that type"},
		{usage: "vaapi_device NODE", aliases: "qsv_device", value: calls(c.gpus.declareNode),
			help: "Use this render node for the codecs of [VAAPI and Quick Sync](intel-and-amd.md)"},
		{usage: "filter_hw_device NAME", value: calls(c.gpus.choose),
			help: "Use the GPU of that name. A job has only one of each type"},
		{usage: "explain FORM", implied: "text", value: oneOf(&c.explain, planFormats),
			help: "Print the plan and write nothing. `--explain=json` and `--explain=dot` are other forms. It has the decoders, " +
				"each graph's steps and the encoders, with reasons, and needs each stream's first frame"},
		{usage: "resume FOLDER", value: calls(c.setResumeFolder),
			help: "Make the job in [chunks](long-jobs.md), and keep them in this folder, so that the same command carries on after a crash"},
		{usage: "chunk-length SECONDS", value: into(&c.chunkLength, parseLength),
			help: "Make each chunk about this long. The default is 120"},
		{usage: "no-fuse", value: switches(&job.NoFuse),
			help: "Run neighbouring filters in separate passes. The result is the same"},
		{usage: limitOption + " NAME=N", value: calls(c.setLimit, limitSettings()...),
			help: "Raise or lower a [limit](#limits-and-confinement). May be repeated"},
		{usage: "confine", value: calls(c.confine),
			help: "Refuse filters that reach outside the graph, and all protocols but file and pipe. See [confinement](#limits-and-confinement)"},
		{usage: "allow-filters LIST", value: calls(func(list string) error { return addNames(&c.confinement().Filters, list) }),
			help: "Confine, and allow only these filters"},
		{usage: "allow-protocols LIST", value: calls(func(list string) error { return addNames(&c.confinement().Protocols, list) }),
			help: "Confine, and allow only these protocols and devices"},
		{usage: "y", value: switches(&c.overwrite),
			help: "Replace [files](files.md) that exist. With neither this nor `-n`, gofilter asks about each output if it runs on a terminal, and otherwise refuses"},
		{usage: "n", value: switches(&c.keep),
			help: "Never replace a file, and do not ask"},
		{usage: "copyts", value: switches(&c.copiesTimes),
			help: "Keep the inputs' [timestamps](time-and-tags.md#keeping-timestamps), which otherwise start at zero"},
		{usage: "start_at_zero", value: switches(&c.startsAtZero),
			help: "With `-copyts`, count from the beginning of each input"},
		{usage: vsync + " MODE", value: oneOf(&c.timing, timings),
			help: "Set `-fps_mode` for all outputs"},
		{usage: "dts_delta_threshold SECONDS", value: into(&c.maxJump, parseLength),
			help: "Remove longer jumps of the clock in formats such as MPEG-TS. The default is 10"},
		{usage: "async N", value: into(&c.async, atLeast(0)),
			help: "Make all audio follow its timestamps from zero on. 1 only fills and trims, and a higher number also stretches it by so many samples a second"},
		{usage: "adrift_threshold SECONDS", value: into(&c.audioDrift, parseLength),
			help: "Set the least difference that `-async` fills or trims. The default is 0.1"},
		{usage: "vol N", value: intoNew(&c.volume, atLeast(0)),
			help: "Set the volume of all audio, where 256 changes nothing"},
		{usage: "xerror", value: switches(&job.FailOnDamage),
			help: "Fail if an input is [corrupt or truncated](#damaged-inputs). The default is a warning"},
		{usage: "max_error_rate RATE", value: calls(c.setMaxErrorRate),
			help: "Fail if more than this share of a stream's frames, from 0 to 1, is not decoded cleanly"},
		{usage: "abort_on CONDITIONS", value: calls(c.setAbortConditions, "empty_output", "empty_output_stream"),
			help: "Fail on `empty_output`, as a file always does, or on `empty_output_stream`"},
		{usage: "copy_unknown", value: switches(&c.copiesUnknown),
			help: "Copy mapped streams whose codec is unknown, which are otherwise left out with a warning"},
		{usage: "timelimit SECONDS", value: into(&c.cpuLimit, atLeast[int64](1)),
			help: "Stop, as at Ctrl-C, after so much CPU time"},
		{usage: "sdp_file FILE", value: text(&c.sdpPath),
			help: "Write the description of `-f rtp` outputs there, and not to standard output"},
		{usage: "nostdin", value: switches(&c.noStdin),
			help: "Never ask a question, and ignore the `q` key"},
		{usage: "v LEVEL", aliases: "loglevel", value: calls(c.setLevel, levelNames...),
			help: "Print messages down to `quiet`, `error`, `warning`, `info` or `verbose`. The default is `info`, and `verbose` adds the " +
				"codecs' own messages and the time in each filter. The error that ends a run is always printed"},
		{usage: "nostats", value: intoNew(&c.noStats, strconv.ParseBool),
			help: "Show no progress and no summary. `-stats` shows them at any level"},
		{usage: "progress URL", value: text(&c.progressURL),
			help: "Write progress as `key=value` lines to a file, `pipe:N` or any URL. The keys are `frame`, `fps`, `bitrate`, `total_size`, " +
				"`out_time_us`, `out_time_ms`, `out_time`, `drop_frames`, `speed` and `progress`"},
		{usage: "stats_period TIME", value: into(&c.statsPeriod, parseLength),
			help: "Report progress this often. The default is 0.5"},
		{usage: "benchmark", aliases: "benchmark_all", value: switches(&c.benchmark),
			help: "Print the CPU time, the real time and the peak memory at the end"},
		{usage: "cpuflags FLAGS", value: c.later(av.SetCPUFlags),
			help: "Change the instruction sets that libav uses. Native filters give the same bytes with any"},
		{usage: "cpucount N", value: c.later(setCPUCount),
			help: "Tell libav that there are so many cores"},
		{usage: "max_alloc BYTES", value: c.later(setMaxAllocation),
			help: "Limit each block of memory that libav takes"},
		{usage: "version", value: switches(&c.version),
			help: "Print the versions of gofilter and libav"},
		{usage: "h", aliases: "help ?", value: switches(&c.help),
			help: "Print this list, or with a topic such as `filter=scale` or `encoder=libx264`, the options of that"},
	}
}

func (c *command) addGraph(text string) error {
	c.job.Graphs = append(c.job.Graphs, text)
	return nil
}

// setResumeFolder refuses an empty name, as from a variable that is not set, which would otherwise keep nothing.
func (c *command) setResumeFolder(path string) error {
	if c.resumeFolder = path; path == "" {
		return errors.New("it must be the name of a folder")
	}
	return nil
}

func (c *command) setMaxErrorRate(text string) error {
	rate, err := strconv.ParseFloat(text, 64)
	if err != nil || !(rate >= 0 && rate <= 1) {
		return errors.New("it must be a number from 0 to 1")
	}
	c.job.MaxErrorRate, c.job.FailOnDamage = rate, c.job.FailOnDamage || rate == 0
	return nil
}

func (c *command) setAbortConditions(text string) error {
	fields := map[string]*bool{"empty_output": &c.job.FailOnEmptyOutput, "empty_output_stream": &c.job.FailOnEmptyStream}
	for condition := range strings.SplitSeq(strings.TrimPrefix(text, "+"), "+") {
		if fields[condition] == nil {
			return errors.New("the conditions are empty_output and empty_output_stream")
		}
		*fields[condition] = true
	}
	return nil
}

// later is for a setting of the whole process, which parsing must leave alone.
func (c *command) later(set func(string) error) value {
	return calls(func(text string) error {
		c.preparations = append(c.preparations, func() error {
			if err := set(text); err != nil {
				return usage("%s: %w", text, err)
			}
			return nil
		})
		return nil
	})
}

func setCPUCount(text string) error {
	count, err := atLeast(-1)(text)
	if err == nil {
		av.SetCPUCount(count)
	}
	return err
}

func setMaxAllocation(text string) error {
	bytes, err := parseBytes(text)
	if err == nil {
		av.SetMaxAllocation(bytes)
	}
	return err
}
