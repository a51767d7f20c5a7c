package wiring

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/syntax"
)

// libavNode checks the options of one of libavfilter's filters, and gives each its name.
func libavNode(name string, written syntax.Filter, index int) (Node, error) {
	kind, found := av.FindFilter(name)
	if !found || slices.Contains([]string{"buffer", "abuffer", "buffersink", "abuffersink"}, name) {
		return Node{}, written.Name.At.Errorf("%s cannot be used here: an open end of the graph is an input or an output", name)
	}
	node := Node{Filter: lavfi.Filter{Name: name, Instance: fmt.Sprintf("Parsed_%s_%d", name, index), At: written.Name.At}}
	if written.ID != "" {
		node.Instance = name + "@" + written.ID
	}
	options := kind.Options()
	var positional, all []string
	for _, option := range options {
		if all = append(all, option.Name); option.Positional {
			positional = append(positional, option.Name)
		}
	}
	for position, argument := range written.Arguments {
		key, err := keyOf(written, position, positional, all)
		if err != nil {
			return Node{}, err
		}
		node.Arguments = append(node.Arguments, lavfi.Argument{Key: key, Value: argument.Value.Text})
	}
	var err error
	if node.InputMedia, node.OutputMedia, err = lavfi.Pads(node.Filter); err != nil {
		return Node{}, blame(err, node.Filter, written, options)
	}
	return node, nil
}

// blame points at the value that libavfilter's message quotes, or else at the filter.
func blame(err error, f lavfi.Filter, written syntax.Filter, options []av.FilterOption) error {
	for position, argument := range f.Arguments {
		quoted := strings.Contains(err.Error(), `"`+argument.Value+`"`) || strings.Contains(err.Error(), "'"+argument.Value+"'")
		if !quoted && !strings.Contains(err.Error(), "'"+argument.Key+"'") {
			continue
		}
		choices := options[slices.IndexFunc(options, func(o av.FilterOption) bool { return o.Name == argument.Key })].Choices
		if strings.HasPrefix(argument.Key, "pix_fmt") {
			for _, pixel := range av.SoftwarePixelFormats() {
				choices = append(choices, pixel.String())
			}
		}
		return written.Arguments[position].Value.At.Errorf("%s: %s: %w%s", f.Name, argument.Key, err, syntax.Suggest(argument.Value, choices))
	}
	return f.At.Errorf("%s: %w", f.Name, err)
}
