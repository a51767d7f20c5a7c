package wiring

import (
	"slices"

	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/catalog"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops/patch"
)

// A filter that draws text keeps libavfilter's options, rules and commands, but is planned and run as a native one.

// DrawsOnPatch reports whether the node is such a filter.
func (n Node) DrawsOnPatch() bool {
	_, does := n.Native.(*patch.Filter)
	return does
}

// onPatch returns a node of libavfilter's as one that DrawsOnPatch, if it can be.
func (n Node) onPatch() Node {
	drawing := patch.For(n.Filter)
	if drawing == nil {
		return n
	}
	native := n
	native.Traits, native.HasFallback = drawing.Traits(), true
	if err := native.drawWith(drawing); err != nil {
		n.Why = "the native " + n.Name + " lacks a variable of this enable"
		return n
	}
	return native
}

// drawWith gives the node a filter, and the value that "enable" now has.
func (n *Node) drawWith(drawing *patch.Filter) error {
	n.Native, n.Enable = drawing, filter.Expression{}
	if enable := (lavfi.Filter{Arguments: slices.Concat(n.Arguments, n.Settings)}).Option("enable"); enable != "" && n.Traits.Enable {
		return catalog.NativeOptions(drawing, &n.Enable)[0].Set(enable)
	}
	return nil
}
