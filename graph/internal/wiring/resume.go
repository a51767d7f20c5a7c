package wiring

import (
	"slices"
	"strings"

	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// Resumed returns the node of a filter that starts in mid-stream, whether it runs natively or in libavfilter.
func (n Node) Resumed(missed lavfi.Missed, rules Rules) (Node, error) {
	byFrames := n.ByFrames(missed)
	if n.Filter, n.Missed = n.Filter.Resumed(missed), missed.Frames; byFrames == nil || n.Native == nil {
		return n, nil
	}
	options, _, err := n.renew()
	if err != nil {
		return Node{}, err
	}
	n.Settings = slices.Concat(n.Settings, byFrames)
	return n, n.setAll(options, rules)
}

// Files lists the values of its options that may name one. libavfilter does not say which of its own do.
func (n Node) Files() (paths []string) {
	var byName map[string]filter.Option
	if n.Native != nil {
		byName, _ = optionsByName(n.Native.Options())
	}
	for _, a := range slices.Concat(n.Arguments, n.Settings) {
		if byName[a.Key].External || strings.Contains(a.Key, "file") || slices.Contains([]string{"f", "m", "model", "sofa", "weights"}, a.Key) {
			paths = append(paths, a.Value)
		}
	}
	return paths
}
