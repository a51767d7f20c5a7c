package demux

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/catalog"
	"github.com/gofilter/gofilter/internal/syntax"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
)

// protocolList is libav's option, which it hands down to all that an input opens.
const protocolList = "protocol_whitelist"

// confine refuses an input that the job's Confinement does not allow, and has libav refuse what it names.
func (in *Demuxer) confine(config *av.DemuxerConfig) error {
	confinement := in.Confinement
	if confinement == nil {
		return in.checkLavfiLimits()
	}
	if err := in.checkConfined(confinement, config); err != nil {
		return err
	}
	protocols := slices.Clone(confinement.Protocols)
	if in.location.IsRemote() || in.Reader != nil {
		protocols = slices.DeleteFunc(protocols, func(name string) bool { return name == "file" || name == "pipe" || name == "fd" })
	}
	config.Options[protocolList] = strings.Join(append(protocols, "none"), ",") // an empty list would allow all
	return nil
}

func (in *Demuxer) checkConfined(confinement *graph.Confinement, config *av.DemuxerConfig) error {
	for _, option := range []string{protocolList, "graph", "graph_file"} {
		if _, given := config.Options[option]; given {
			return endpoint.Confined("a confined job cannot set %s", in.Option(option))
		}
	}
	switch info := in.location.Info; {
	case in.Reader != nil:
		return nil
	case in.Format == "lavfi":
		if err := endpoint.CheckListed(confinement, "device", in.Format); err != nil {
			return err
		}
		return in.checkLavfiGraph(confinement)
	case config.Format.IsDevice() && in.Format != "image2":
		return endpoint.CheckListed(confinement, "device", in.Format)
	case info != nil && info.Mode()&fs.ModeDevice != 0:
		return endpoint.Confined("it is a device, which a confined job reads only by a listed format")
	}
	return endpoint.CheckListed(confinement, "protocol", in.location.Protocol())
}

// checkLavfiGraph stands in for the checks of package graph, since libav runs this text as it is written.
func (in *Demuxer) checkLavfiGraph(confinement *graph.Confinement) error {
	description, err := graph.Parser{Limits: in.Limits, Confinement: confinement}.Parse(in.URL)
	if err != nil {
		return err
	}
	written, _ := syntax.Parse(in.URL) // it has just been parsed
	for _, filter := range slices.Concat(written.Chains...) {
		name := filter.Name.Text
		if _, isRewritten := catalog.FindHardwareFilter(name); isRewritten || strings.HasPrefix(name, "hw") || strings.HasSuffix(name, "_cuda") {
			return endpoint.Confined("%s would open a device", name)
		}
	}
	_, err = graph.NewPlan(description, graph.Config{Outputs: make([]graph.Output, len(description.Outputs()))})
	return err
}

// checkLavfiLimits is for a job that is not confined. The trial is, so that it opens nothing a second time.
func (in *Demuxer) checkLavfiLimits() error {
	if in.Format != "lavfi" {
		return nil
	}
	if err := in.checkLavfiGraph(new(graph.Confinement)); errors.As(err, new(*graph.LimitError)) {
		return err
	}
	return nil
}

// explainRefusal is for libav's refusal of something that the input names.
func (in *Demuxer) explainRefusal(err error) error {
	switch {
	case in.Confinement != nil:
		return endpoint.Confined("%w", err)
	case in.Reader != nil:
		return fmt.Errorf("it names other files or URLs, which a Reader opens only by the protocols that %s lists (%w)", in.Option(protocolList), err)
	}
	return err
}
