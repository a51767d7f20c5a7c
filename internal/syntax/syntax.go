// Package syntax reads and writes FFmpeg's graph strings. It knows no filter by name.
package syntax

import "strings"

// Graph is a graph string taken apart.
type Graph struct {
	// ScalerFlags is the value of a leading "sws_flags=...;".
	ScalerFlags string
	Chains      [][]Filter
}

// Filter is one "[in]name@id=arguments[out]".
type Filter struct {
	Name            Word
	ID              string
	Arguments       []Argument
	Inputs, Outputs []Word
}

// Argument is one "key=value". A positional one has an empty key.
type Argument struct{ Key, Value Word }

// Word is text without its quotes and escapes, and the place where it was written.
type Word struct {
	Text string
	At   Place
}

// ScalerFlagsKey starts a graph that sets ScalerFlags.
const ScalerFlagsKey = "sws_flags"

// Parse takes a graph string apart. Its errors are of type *Error.
func Parse(text string) (Graph, error) {
	p := parser{newScanner(text)}
	var graph Graph
	p.skipSpace()
	if start := p.here(); p.accept(ScalerFlagsKey + "=") {
		flags, _, terminated := strings.Cut(p.rest(), ";")
		if !terminated {
			return Graph{}, start.Errorf("sws_flags must end with ';'")
		}
		p.accept(flags + ";")
		graph.ScalerFlags = strings.TrimSpace(flags)
	}
	for p.skipSpace(); !p.done() || len(graph.Chains) == 0; p.skipSpace() {
		chain, err := p.chain()
		if err != nil {
			return Graph{}, err
		}
		graph.Chains = append(graph.Chains, chain)
	}
	return graph, nil
}

type parser struct{ *scanner }

func (p parser) chain() ([]Filter, error) {
	var chain []Filter
	for {
		filter, err := p.filter()
		if err != nil {
			return nil, err
		}
		chain = append(chain, filter)
		if p.done() || p.accept(";") {
			return chain, nil
		}
		if !p.accept(",") {
			return nil, p.here().Errorf("expected ',' or ';' here")
		}
		if p.skipSpace(); p.done() {
			return chain, nil
		}
	}
}

func (p parser) filter() (filter Filter, err error) {
	if filter.Inputs, err = p.labels(); err != nil {
		return Filter{}, err
	}
	filter.Name = p.token("=,;[").word()
	if filter.Name.Text == "" {
		return Filter{}, filter.Name.At.Errorf("expected the name of a filter")
	}
	if name, id, _ := strings.Cut(filter.Name.Text, "@"); id != "" {
		filter.Name.Text, filter.ID = name, id
	}
	if p.accept("=") {
		if filter.Arguments, err = arguments(p.token("[],;")); err != nil {
			return Filter{}, err
		}
	}
	filter.Outputs, err = p.labels()
	return filter, err
}

func (p parser) labels() ([]Word, error) {
	var labels []Word
	for p.skipSpace(); ; p.skipSpace() {
		start := p.here()
		if !p.accept("[") {
			return labels, nil
		}
		label := p.token("]").word()
		if !p.accept("]") {
			return nil, start.Errorf("this '[' has no ']'")
		}
		if label.Text == "" {
			return nil, start.Errorf("a label cannot be empty")
		}
		labels = append(labels, label)
	}
}

// arguments reads text that has lost one level of escapes, and takes off the second.
func arguments(s *scanner) ([]Argument, error) {
	var list []Argument
	for named := false; !s.done(); s.accept(":") {
		key, hasKey := s.key()
		value := s.token(":").word()
		if named && !hasKey {
			return nil, value.At.Errorf("%q needs a name, because it follows a named option; "+
				`if the ':' before it belongs to a value, write '\:' inside quotes`, value.Text)
		}
		if hasKey && key.Text == "" {
			return nil, key.At.Errorf("expected the name of an option before '='")
		}
		named = hasKey
		list = append(list, Argument{key, value})
	}
	return list, nil
}
