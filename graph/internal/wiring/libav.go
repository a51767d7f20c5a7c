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
func (r Rules) libavNode(name string, written syntax.Filter, index int) (Node, error) {
	kind, found := av.FindFilter(name)
	if !found || slices.Contains([]string{"buffer", "abuffer", "buffersink", "abuffersink"}, name) {
		return Node{}, written.Name.At.Errorf("%s cannot be used here: an open end of the graph is an input or an output", name)
	}
	if err := r.Policy.LibavFilter(name); err != nil {
		return Node{}, written.Name.At.Errorf("%w", err)
	}
	node := Node{Filter: lavfi.Filter{Name: name, Instance: fmt.Sprintf("Parsed_%s_%d", name, index), At: written.Name.At, Devices: r.Devices}}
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
	// Only the last value of an option reaches libavfilter, which takes long to read a great many.
	final := node.Filter
	final.Arguments = lavfi.Latest(node.Arguments)
	for position, argument := range node.Arguments {
		if err := r.checkArgument(final, options, argument); err != nil {
			return Node{}, written.Arguments[position].Value.At.Errorf("%s: %s: %w", name, argument.Key, err)
		}
	}
	if err := r.checkPads(final); err != nil {
		return Node{}, written.Name.At.Errorf("%s: %w", name, err)
	}
	var err error
	if node.inputMedia, final.OutputMedia, err = lavfi.Pads(final); err != nil {
		return Node{}, blame(err, node.Filter, written, options)
	}
	node.Filter = final
	return node, nil
}

// blame points at the value that libavfilter's message quotes, or else at the filter.
func blame(err error, f lavfi.Filter, written syntax.Filter, options []av.FilterOption) error {
	message := err.Error()
	for position, argument := range f.Arguments {
		quoted := strings.Contains(message, `"`+argument.Value+`"`) || strings.Contains(message, "'"+argument.Value+"'")
		if !quoted && !strings.Contains(message, "'"+argument.Key+"'") {
			continue
		}
		choices := optionNamed(options, argument.Key).Choices
		if strings.HasPrefix(argument.Key, "pix_fmt") {
			for _, pixel := range av.SoftwarePixelFormats() {
				choices = append(choices, pixel.String())
			}
		}
		return written.Arguments[position].Value.At.Errorf("%s: %s: %w%s", f.Name, argument.Key, err, syntax.Suggest(argument.Value, choices))
	}
	return f.At.Errorf("%s: %w", f.Name, err)
}
