package pipeline

import (
	"cmp"
	"context"
	"maps"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
)

// teeFormat writes one encode to several places. libav's own would have each wait for all the others,
// and flush none, so here each branch is a container like that of any output.
const teeFormat = "tee"

// branch is one of the places in the URL of a tee: "[f=flv:select=v]rtmp://host/app/key".
type branch struct {
	config    MuxerConfig
	onFailure onFailure
	// selection has stream specifiers, and chains the bitstream filters for each specifier.
	selection []string
	chains    av.Options
	// streams are by the index that they have in the output. Those left out are missing.
	streams map[int]branchStream
}

type branchStream struct {
	av.MuxStream
	// filter may be nil.
	filter *av.BitstreamFilter
}

// urls returns the output's URL, or those of its branches.
func (out Output) urls() (urls []string) {
	if out.Format != teeFormat {
		return []string{out.URL}
	}
	branches, _ := parseTee(MuxerConfig{URL: out.URL}) // a fault is reported when the output is opened
	for _, b := range branches {
		urls = append(urls, b.config.URL)
	}
	return urls
}

func (out *output) openBranches(ctx context.Context, shared filing, writesLive func(Output) (bool, error)) error {
	branches, err := parseTee(out.container.config)
	if err != nil {
		return err
	}
	for _, b := range branches {
		own := av.Options(b.config.Options).Names()
		b.inherit(out.container.formatOptions)
		alone := out.Output
		alone.URL, alone.Format = b.config.URL, b.config.Format
		if b.config.Live, err = writesLive(alone); err != nil {
			return err
		}
		c, err := newContainer(ctx, b.config, shared)
		if err == nil {
			out.writer.destinations = append(out.writer.destinations, &destination{container: c, branch: b, onFailure: b.onFailure})
			err = c.checkTakes(own)
		}
		if err != nil {
			return writeFailure(b.config.URL, err)
		}
	}
	return nil
}

func parseTee(tee MuxerConfig) (branches []*branch, err error) {
	for rest := tee.URL; rest != ""; {
		var text string
		text, rest = av.Token(rest, "|")
		b, err := parseBranch(text, tee)
		if err != nil {
			return branches, invalid("branch %d of the tee: %w", len(branches)+1, err)
		}
		branches, rest = append(branches, b), strings.TrimPrefix(rest, "|")
	}
	if len(branches) == 0 {
		return nil, invalid("a tee needs names, with | between them")
	}
	return branches, nil
}

func parseBranch(text string, tee MuxerConfig) (*branch, error) {
	options, url, err := splitBranch(text)
	if err != nil {
		return nil, err
	}
	take := func(name string) string {
		defer delete(options, name)
		return options[name]
	}
	b := &branch{config: MuxerConfig{URL: url, Format: take("f"), Overwrite: tee.Overwrite, Live: tee.Live}, chains: av.Options{}}
	var known bool
	if b.onFailure, known = map[string]onFailure{"": failJob, "abort": abortJob, "ignore": ignoreFailure}[strings.ToLower(take("onfail"))]; !known {
		return nil, invalid("onfail must be abort or ignore")
	}
	if selection := take("select"); selection != "" {
		b.selection = strings.Split(selection, ",")
	}
	for _, name := range options.Names() {
		if name == "bsfs" || strings.HasPrefix(name, "bsfs/") {
			b.chains[strings.TrimPrefix(name[len("bsfs"):], "/")] = take(name)
		}
	}
	queued := cmp.Or(take("use_fifo"), tee.Options["use_fifo"])
	queueOptions := tee.Options["fifo_options"] + ":" + take("fifo_options")
	b.config.Options = Options(options)
	if on, _ := strconv.ParseBool(queued); (on || queued == "yes" || queued == "on") && locate(url).isRemote() {
		return b, b.throughFIFO(queueOptions)
	}
	return b, nil
}

// splitBranch parts the options in brackets from the URL behind them.
func splitBranch(text string) (options av.Options, url string, err error) {
	options = av.Options{}
	url, more := strings.CutPrefix(text, "[")
	for more && !strings.HasPrefix(url, "]") {
		name, rest, found := strings.Cut(strings.TrimPrefix(url, ":"), "=")
		if options[strings.TrimSpace(name)], url = av.Token(rest, ":]"); !found || url == "" || strings.ContainsAny(name, ":]") {
			return nil, "", invalid("its options must have the form [name=value:name=value]")
		}
	}
	if more {
		url = url[1:]
	}
	if url == "" {
		return nil, "", invalid("it has no name")
	}
	return options, url, nil
}

// throughFIFO is for the muxer's ability to connect again. A file has nothing to gain from it.
func (b *branch) throughFIFO(queueOptions string) error {
	options, _, err := splitBranch("[" + strings.Trim(queueOptions, ":") + "]-")
	if err != nil {
		return err
	}
	options["fifo_format"], options["format_opts"] = b.config.Format, av.Options(b.config.Options).String()
	maps.DeleteFunc(options, func(_, value string) bool { return value == "" })
	b.config.Format, b.config.Options = "fifo", Options(options)
	return nil
}

// inherit takes the options of the output that all formats have, such as -strict.
func (b *branch) inherit(general av.Options) {
	for name, value := range general {
		if _, own := b.config.Options[name]; !own && name != "use_fifo" && name != "fifo_options" {
			b.config.Options[name] = value
		}
	}
}
