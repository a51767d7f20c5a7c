package wiring

import (
	"slices"

	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops/conversion"
	"github.com/gofilter/gofilter/internal/ops/deinterlace"
)

// Deinterlacer returns the filter that the planner inserts, without its input.
func Deinterlacer(reason string) (Node, error) {
	node, err := Rules{Natives: []filter.Definition{deinterlace.Inserted()}}.Inserted("bwdif=mode=send_frame:deint=interlaced")
	node.ForFields = reason
	return node, err
}

// IsDeinterlacer reports whether the node is one that Deinterlacer gave.
func (n Node) IsDeinterlacer() bool { return n.ForFields != "" && n.Name == "bwdif" }

// ScalesFieldsApart reports whether the node is a scaler that KeepFields has changed.
func (n Node) ScalesFieldsApart() bool { return n.ForFields != "" && !n.IsDeinterlacer() }

// FieldUse is that of the filter as the user wrote it.
func (n Node) FieldUse() lavfi.FieldUse {
	if n.ScalesFieldsApart() {
		return lavfi.ScalesFields
	}
	return n.Filter.FieldUse()
}

// CanKeepFields reports whether the node is a scaler that KeepFields works on.
func (n Node) CanKeepFields() bool {
	_, can := n.Native.(conversion.FieldKeeping)
	return can || n.Native == nil && n.HasOption("interl")
}

// KeepFields makes a scaler scale the fields of flagged pictures apart.
func (n *Node) KeepFields(reason string) {
	n.ForFields, n.Arguments = reason, append(slices.Clip(n.Arguments), lavfi.Argument{Key: "interl", Value: "-1"})
	if native, can := n.Native.(conversion.FieldKeeping); can {
		n.Native = native.KeepingFields()
	}
}
