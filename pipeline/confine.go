package pipeline

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/syntax"
)

// protocolList is libav's option, which it hands down to all that an input opens.
const protocolList = "protocol_whitelist"

func confined(format string, arguments ...any) error {
	return fault.Mark(graph.ErrConfined, invalid(format, arguments...))
}

func checkListed(confinement *graph.Confinement, what, name string) error {
	if slices.Contains(confinement.Protocols, name) {
		return nil
	}
	if len(confinement.Protocols) == 0 {
		return confined("the %s %s is not allowed, since the job is confined and lists no protocol", what, name)
	}
	return confined("the %s %s is not among the allowed protocols (%s)", what, name, strings.Join(confinement.Protocols, ", "))
}

// confine refuses an input that the job's Confinement does not allow, and has libav refuse what it names.
func (in *input) confine(config *av.DemuxerConfig) error {
	confinement := in.job.Confinement
	if confinement == nil {
		return in.checkLavfiLimits()
	}
	if err := in.checkConfined(confinement, config); err != nil {
		return err
	}
	protocols := slices.Clone(confinement.Protocols)
	if in.location.isRemote() {
		protocols = slices.DeleteFunc(protocols, func(name string) bool { return name == "file" || name == "pipe" || name == "fd" })
	}
	config.Options[protocolList] = strings.Join(append(protocols, "none"), ",") // an empty list would allow all
	return nil
}

func (in *input) checkConfined(confinement *graph.Confinement, config *av.DemuxerConfig) error {
	for _, option := range []string{protocolList, "graph", "graph_file"} {
		if _, given := config.Options[option]; given {
			return confined("a confined job cannot set -%s", option)
		}
	}
	switch info := in.location.info; {
	case in.Format == "lavfi":
		if err := checkListed(confinement, "device", in.Format); err != nil {
			return err
		}
		return in.checkLavfiGraph(confinement)
	case config.Format.IsDevice() && in.Format != "image2":
		return checkListed(confinement, "device", in.Format)
	case info != nil && info.Mode()&fs.ModeDevice != 0:
		return confined("it is a device, which a confined job reads only by a listed format")
	}
	return checkListed(confinement, "protocol", in.location.protocol())
}

// checkLavfiGraph stands in for the checks of package graph, since libav runs this text as it is written.
func (in *input) checkLavfiGraph(confinement *graph.Confinement) error {
	description, err := graph.Parser{Limits: in.job.Limits, Confinement: confinement}.Parse(in.URL)
	if err != nil {
		return err
	}
	written, _ := syntax.Parse(in.URL) // it has just been parsed
	for _, filter := range slices.Concat(written.Chains...) {
		if name := filter.Name.Text; strings.HasPrefix(name, "hw") || strings.HasSuffix(name, "_cuda") {
			return confined("%s would open a device", name)
		}
	}
	_, err = graph.NewPlan(description, graph.Config{Outputs: make([]graph.Output, len(description.Outputs()))})
	return err
}

// checkLavfiLimits is for a job that is not confined. The trial is, so that it opens nothing a second time.
func (in *input) checkLavfiLimits() error {
	if in.Format != "lavfi" {
		return nil
	}
	if err := in.checkLavfiGraph(new(graph.Confinement)); errors.As(err, new(*graph.LimitError)) {
		return err
	}
	return nil
}

// isConfinedBy reports whether an error is libav's refusal of something that the input names.
func (in *input) isConfinedBy(err error) bool {
	return in.job.Confinement != nil && strings.Contains(err.Error(), "not on whitelist")
}

// confineOutputs leaves files and pipes to the application, which alone can name them.
func (p *Pipeline) confineOutputs() error {
	for _, out := range p.job.Outputs {
		for _, url := range out.urls() {
			if place := locate(url); p.job.Confinement != nil && place.isRemote() {
				if err := checkListed(p.job.Confinement, "protocol", place.protocol()); err != nil {
					return writeFailure(url, err)
				}
			}
		}
	}
	return nil
}
