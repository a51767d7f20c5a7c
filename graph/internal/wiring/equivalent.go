package wiring

import (
	"slices"

	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/syntax"
)

// FFmpegEquivalent returns the filter that the ffmpeg command would have in the place of a node, if it has any.
// For a native filter, that one gets those of the options that it takes.
func (g *Graph) FFmpegEquivalent(index int) (lavfi.Filter, bool) {
	node := g.Nodes[index]
	if node.Native == nil || node.HasFallback {
		return node.Filter, true
	}
	with := func(settings ...lavfi.Argument) (Node, error) {
		var written syntax.Filter
		for _, setting := range settings {
			written.Arguments = append(written.Arguments, syntax.Argument{Key: syntax.Word{Text: setting.Key}, Value: syntax.Word{Text: setting.Value}})
		}
		return g.Rules.libavNode(node.Name, written, index)
	}
	settings := lavfi.Latest(node.Settings)
	equivalent, err := with(settings...)
	if err != nil {
		equivalent, err = with(slices.DeleteFunc(settings, func(setting lavfi.Argument) bool {
			_, err := with(setting)
			return err != nil
		})...)
	}
	equivalent.Inputs = node.Inputs
	return equivalent.Filter, err == nil && equivalent.hasPadsOf(node)
}
