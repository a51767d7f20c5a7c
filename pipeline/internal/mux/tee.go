package mux

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/secret"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// teeFormat writes one encode to several places. libav's own would have each wait for all the others,
// and flush none, so here each branch is a container like that of any output.
const teeFormat = "tee"

// branch is one of the places in the URL of a tee: "[f=flv:select=v]rtmp://host/app/key".
type branch struct {
	config    Config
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

// URLs returns that of an output, or those of its branches.
func URLs(format, url string) (urls []string) {
	if format != teeFormat {
		return []string{url}
	}
	branches, _ := parseTee(Config{URL: url}) // a fault is reported when the output is opened
	for _, b := range branches {
		urls = append(urls, b.config.URL)
	}
	return urls
}

// Name is what messages call an output.
func Name(format, url string) string {
	names := URLs(format, url)
	for i, url := range names {
		names[i] = endpoint.OutputName(url)
	}
	return cmp.Or(strings.Join(names, "|"), "the tee")
}

// AddSecrets adds those of an output and of its branches.
func AddSecrets(known *secret.Known, config Config) {
	known.AddOptions(config.Options)
	if config.Format != teeFormat {
		known.AddURL(config.URL)
		return
	}
	branches, _ := parseTee(config) // a fault is reported when the output is opened
	for _, b := range branches {
		AddSecrets(known, b.config)
	}
}

func (g *Group) openBranches(w *Writer) error {
	branches, err := parseTee(w.container.config)
	if err != nil {
		return err
	}
	for _, b := range branches {
		own := b.config.Options.Names()
		b.inherit(w.container.formatOptions)
		if b.config.Live, err = g.writesLive(b.config); err != nil {
			return err
		}
		c, err := g.newContainer(b.config)
		if err == nil {
			g.addDestination(w, &destination{container: c, branch: b, onFailure: b.onFailure})
			err = c.checkTakes(own)
		}
		if err != nil {
			return endpoint.WriteFailure(b.config.URL, err)
		}
	}
	return nil
}

func parseTee(tee Config) (branches []*branch, err error) {
	for rest := tee.URL; rest != ""; {
		var text string
		text, rest = av.Token(rest, "|")
		b, err := parseBranch(text, tee)
		if err != nil {
			return branches, stage.Invalid("branch %d of the tee: %w", len(branches)+1, err)
		}
		branches, rest = append(branches, b), strings.TrimPrefix(rest, "|")
	}
	if len(branches) == 0 {
		return nil, stage.Invalid("a tee needs names, with | between them")
	}
	return branches, nil
}

func parseBranch(text string, tee Config) (*branch, error) {
	options, url, err := splitBranch(text)
	if err != nil {
		return nil, err
	}
	take := func(name string) string {
		defer delete(options, name)
		return options[name]
	}
	b := &branch{config: tee, chains: av.Options{}}
	b.config.URL, b.config.Format = url, take("f")
	var known bool
	if b.onFailure, known = map[string]onFailure{"": failJob, "abort": abortJob, "ignore": ignoreFailure}[strings.ToLower(take("onfail"))]; !known {
		return nil, stage.Invalid("onfail must be abort or ignore")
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
	b.config.Options = options
	if on, _ := strconv.ParseBool(queued); (on || queued == "yes" || queued == "on") && endpoint.Locate(url).IsRemote() {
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
			return nil, "", stage.Invalid("its options must have the form [name=value:name=value]")
		}
	}
	if more {
		url = url[1:]
	}
	if url == "" {
		return nil, "", stage.Invalid("it has no name")
	}
	return options, url, nil
}

// throughFIFO is for the muxer's ability to connect again. A file has nothing to gain from it.
func (b *branch) throughFIFO(queueOptions string) error {
	options, _, err := splitBranch("[" + strings.Trim(queueOptions, ":") + "]-")
	if err != nil {
		return err
	}
	options["fifo_format"], options["format_opts"] = b.config.Format, b.config.Options.String()
	maps.DeleteFunc(options, func(_, value string) bool { return value == "" })
	b.config.Format, b.config.Options = "fifo", options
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

// describe gives the branch's container the streams that it selects.
func (b *branch) describe(from, to *container) error {
	b.streams = map[int]branchStream{}
	for index, source := range from.streams {
		selected, err := from.matchesAny(b.selection, index)
		if err != nil {
			return err
		}
		if !selected && b.selection != nil {
			continue
		}
		stream, err := to.addStream(source.kind)
		if err == nil {
			err = stream.Mirror(from.muxer, source.MuxStream, to.format)
		}
		if err != nil {
			return err
		}
		b.streams[index] = branchStream{MuxStream: stream}
	}
	if len(b.streams) == 0 {
		return stage.Invalid("select=%s leaves it no stream", strings.Join(b.selection, ","))
	}
	for index, stream := range b.streams {
		chain, err := b.chainFor(stream.MuxStream, to)
		if err == nil && chain != "" {
			stream.filter, err = stream.Filter(chain)
			b.streams[index] = stream
		}
		if err != nil {
			return stage.Invalid("%w", err)
		}
	}
	return nil
}

// chainFor also brings back the headers that the encoder has left out for the sake of another branch.
func (b *branch) chainFor(stream av.MuxStream, c *container) (string, error) {
	for _, specifier := range b.chains.Names() {
		if matches, err := c.matchesAny([]string{specifier}, stream.Index()); err != nil || matches {
			return b.chains[specifier], err
		}
	}
	parameters, err := stream.Parameters()
	if err != nil || c.wantsGlobalHeader() || headerRepeater(parameters.Contents()) != headerDumper {
		return "", err
	}
	return headerDumper, nil
}

func (c *container) matchesAny(specifiers []string, index int) (bool, error) {
	for _, specifier := range specifiers {
		if indices, err := c.match(specifier); err != nil || slices.Contains(indices, index) {
			return err == nil, err
		}
	}
	return false, nil
}

// pass empties a packet of the output into write, if the branch takes the stream of that index. The zero packet
// drains its bitstream filter.
func (b *branch) pass(index int, p Packet, write func(Packet) error) error {
	stream, selected := b.streams[index]
	switch p.Stream = stream.MuxStream; {
	case stream.filter != nil:
		return stream.filter.Pass(p.Data, p.TimeBase, func(result av.Packet, timeBase av.Rational) error {
			return write(Packet{p.Stream, result, timeBase})
		})
	case selected && p.Data != av.Packet{}:
		return write(p)
	}
	return nil
}

// drain writes what the bitstream filters still hold.
func (b *branch) drain(write func(Packet) error) error {
	for _, index := range slices.Sorted(maps.Keys(b.streams)) {
		if err := b.pass(index, Packet{}, write); err != nil {
			return err
		}
	}
	return nil
}

func (b *branch) close() {
	for _, stream := range b.streams {
		stream.filter.Close()
	}
}
