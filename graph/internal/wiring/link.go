package wiring

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/syntax"
)

// linker joins filters as they are read. As in libavfilter, a label is free again once it is matched.
type linker struct {
	Rules
	graph                   *Graph
	written                 []syntax.Filter
	openInputs, openOutputs openEnds
	// weight is the number of filters that the nodes count as.
	weight int
}

func (l *linker) addChain(chain []syntax.Filter) error {
	var chained []end
	for _, written := range chain {
		node, err := l.resolve(written, len(l.graph.Nodes))
		if err != nil {
			return err
		}
		l.weight += node.weight()
		if err := l.checkCount(l.weight); err != nil {
			return written.Name.At.Errorf("%w", err)
		}
		node.Inputs = make([]lavfi.Pad, len(node.inputMedia))
		l.graph.Nodes, l.written = append(l.graph.Nodes, node), append(l.written, written)
		if err := l.linkInputs(written, chained); err != nil {
			return err
		}
		if chained, err = l.linkOutputs(written); err != nil {
			return err
		}
	}
	l.openOutputs.add(chained...)
	return nil
}

// linkInputs gives the newest node its labelled inputs first, and then those of the chain.
func (l *linker) linkInputs(written syntax.Filter, chained []end) error {
	index := len(l.graph.Nodes) - 1
	count, given := len(l.graph.Nodes[index].Inputs), len(written.Inputs)+len(chained)
	if given > count {
		remedy := ""
		if len(chained) > 0 {
			remedy = "; to start a new chain, put ';' before it"
		}
		return written.Name.At.Errorf("%s takes %s but is given %d%s", written.Name.Text, plural(count, "input"), given, remedy)
	}
	for pad := range count {
		input := end{syntax.Word{At: written.Name.At}, index, pad}
		var output end
		var found bool
		if pad < len(written.Inputs) {
			input.label = written.Inputs[pad]
			output, found = l.openOutputs.take(input.label.Text)
		} else if found = pad < given; found {
			output = chained[pad-len(written.Inputs)]
		}
		if !found {
			l.openInputs.add(input)
		} else if err := l.join(output, input); err != nil {
			return err
		}
	}
	return nil
}

// linkOutputs labels the first outputs of the newest node, and returns the rest.
func (l *linker) linkOutputs(written syntax.Filter) (chained []end, err error) {
	index := len(l.graph.Nodes) - 1
	count := len(l.graph.Nodes[index].OutputMedia)
	if len(written.Outputs) > count {
		return nil, written.Outputs[count].At.Errorf("%s has %s but is given %s",
			written.Name.Text, plural(count, "output"), plural(len(written.Outputs), "label"))
	}
	for pad, label := range written.Outputs {
		output := end{label, index, pad}
		l.graph.labels = append(l.graph.labels, label.Text)
		if input, found := l.openInputs.take(label.Text); !found {
			l.openOutputs.add(output)
		} else if err := l.join(output, input); err != nil {
			return nil, err
		}
	}
	for pad := len(written.Outputs); pad < count; pad++ {
		chained = append(chained, end{syntax.Word{At: written.Name.At}, index, pad})
	}
	return chained, nil
}

func plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

func (l *linker) join(output, input end) error {
	from, to := l.graph.Nodes[output.node], l.graph.Nodes[input.node]
	if gives, takes := from.OutputMedia[output.pad], to.inputMedia[input.pad]; gives != takes {
		return input.label.At.Errorf("%s takes %v here, but %s gives %v%s", to.Name, takes, from.Name, gives, otherMediaHint(to.Name, gives))
	}
	to.Inputs[input.pad] = lavfi.Pad{Filter: output.node, Index: output.pad}
	return nil
}

func (l *linker) finish() error {
	for _, e := range l.openOutputs.remaining() {
		l.graph.Outputs = append(l.graph.Outputs,
			Port{e.label.Text, l.graph.Nodes[e.node].OutputMedia[e.pad], e.label.At, lavfi.Pad{Filter: e.node, Index: e.pad}})
	}
	if err := l.openPorts(); err != nil {
		return err
	}
	order, err := l.graph.Order()
	if err != nil {
		return err
	}
	l.fallBackWhereNeeded(order)
	return nil
}

// openPorts makes one input of all the open ends that have the same label.
func (l *linker) openPorts() error {
	type key struct {
		label string
		media frame.MediaType
	}
	ports := map[key]int{}
	var users [][]end
	given := map[string]bool{}
	for _, label := range l.graph.labels {
		given[label] = true
	}
	for _, e := range l.openInputs.remaining() {
		k := key{e.label.Text, l.graph.Nodes[e.node].inputMedia[e.pad]}
		if given[k.label] {
			return e.label.At.Errorf("[%s] is used twice; to use a stream in two places, copy it with %s",
				k.label, splitName(k.media))
		}
		if _, seen := ports[k]; !seen || k.label == "" {
			ports[k], users = len(users), append(users, nil)
			l.graph.Inputs = append(l.graph.Inputs, Port{Label: k.label, Media: k.media, At: e.label.At})
		}
		users[ports[k]] = append(users[ports[k]], e)
	}
	for port, ends := range users {
		l.share(port, ends)
	}
	return nil
}

func splitName(media frame.MediaType) string {
	if media == frame.Audio {
		return "asplit"
	}
	return "split"
}

func (l *linker) share(port int, users []end) {
	from := lavfi.Pad{Filter: lavfi.FromInput, Index: port}
	if len(users) == 1 {
		l.graph.Nodes[users[0].node].Inputs[users[0].pad] = from
		return
	}
	media := []frame.MediaType{l.graph.Inputs[port].Media}
	split := Node{
		Filter:     lavfi.Use(splitName(media[0]), "outputs", strconv.Itoa(len(users))),
		inputMedia: media,
	}
	split.Inputs, split.OutputMedia = []lavfi.Pad{from}, slices.Repeat(media, len(users))
	for i, user := range users {
		l.graph.Nodes[user.node].Inputs[user.pad] = lavfi.Pad{Filter: len(l.graph.Nodes), Index: i}
	}
	l.graph.Nodes = append(l.graph.Nodes, split)
}

// fallBackWhereNeeded hands a native filter to libavfilter's of that name where the graph needs what only
// those can do: take commands, or follow an input whose size changes with time.
func (l *linker) fallBackWhereNeeded(order []int) {
	commands := l.graph.Uses(lavfi.SendsCommands)
	resized := map[int]bool{}
	for _, index := range order {
		node := &l.graph.Nodes[index]
		fed := false
		for i, pad := range node.Inputs {
			fed = fed || resized[pad.Filter] && (i == 0 || node.Native == nil || !node.Traits.Inputs[i].AnySize)
		}
		if (fed || commands) && node.Native != nil {
			if fallback, err := l.libavNode(node.Name, l.written[index], index); err == nil {
				fallback.Inputs, fallback.Why = node.Inputs, "the native "+node.Name+" takes no commands"
				if fed {
					fallback.Why = "the size of an input of " + node.Name + " changes with time"
				}
				*node = fallback
			}
		}
		resized[index] = node.Native == nil && (node.Has(lavfi.Resizes) || fed && resized[node.Inputs[0].Filter])
	}
}
