package wiring_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/syntax"
)

// The filter metadata takes any text for these, which follow its mode.
var textOptions = []string{"key", "value"}

// generator writes graph strings, keeping to the grammar on which FFmpeg's versions agree.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }
func (g generator) space() string                 { return g.pick("", "", "", " ", "\n", "\t ", "\r\n") }

func (g generator) text() string {
	var text strings.Builder
	for range 1 + g.IntN(6) {
		text.WriteString(g.pick("a", "b", "7", "é", " ", "\t", "\n", "'", `\`, ":", "=", ",", ";", "[", "]", "@", "/", `"`, "%"))
	}
	return text.String()
}

// protect hides delimiters at one level, with a random mix of quotes and backslashes.
func (g generator) protect(text, delimiters string) string {
	var out strings.Builder
	for _, r := range text {
		char := string(r)
		switch {
		case !strings.Contains(delimiters+`'\`, char) && g.IntN(4) > 0:
			out.WriteString(char)
		case char != "'" && g.IntN(2) == 0:
			out.WriteString("'" + char + "'")
		default:
			out.WriteString(`\` + char)
		}
	}
	return strings.ReplaceAll(out.String(), `''`, g.pick(`''`, `''`, ``))
}

func (g generator) metadata() string {
	arguments, named := []string{"print"}, false
	for _, key := range textOptions[:g.IntN(3)] {
		value := g.protect(g.text(), ":=")
		if named = named || g.IntN(2) == 0; named {
			value = g.space() + key + g.space() + "=" + value
		}
		arguments = append(arguments, g.space()+value)
	}
	text := strings.Join(arguments, ":")
	if g.IntN(5) > 0 { // or else left as it is, to mean whatever it then means
		text = g.protect(text, "[],;")
	}
	return "metadata" + g.pick("", "", "@id") + g.space() + "=" + text
}

func (g generator) labels(unused *[]string, most int) string {
	text := ""
	for range min(len(*unused), g.IntN(most+1)*g.IntN(2)) {
		text += "[" + g.space() + g.protect((*unused)[0], "]") + g.space() + "]" + g.space()
		*unused = (*unused)[1:]
	}
	return text
}

func (g generator) graph() string {
	inputs := []string{"a", "0:v", "b c", "x]y", "é;"}
	outputs := slices.Clone(inputs)
	g.Shuffle(len(outputs), func(i, j int) { outputs[i], outputs[j] = outputs[j], outputs[i] })
	text := g.pick("", "", "sws_flags=lanczos;")
	for i := range 1 + g.IntN(5) {
		if i > 0 {
			text += g.pick(",", ",", ";")
		}
		filter, in, out := g.metadata(), 1, 1
		switch g.IntN(6) {
		case 0:
			filter, out = "split="+g.pick("3", "outputs=3", "'3'"), 3
		case 1:
			filter, in = g.protect("hstack", ""), 2
		}
		text += g.space() + g.labels(&inputs, in) + filter + g.space() + g.labels(&outputs, out)
	}
	return text
}

// Both readings list the options of each filter and what feeds it.
func readByUs(text string) ([]string, error) {
	graph, err := wiring.Parse(text, wiring.Rules{})
	if err != nil {
		return nil, err
	}
	var lines []string
	for _, node := range graph.Nodes {
		line := fmt.Sprintf("%s %q %q", node.Instance, node.Option(textOptions[0]), node.Option(textOptions[1]))
		for _, pad := range node.Inputs {
			if pad.Filter == lavfi.FromInput {
				line += " open"
			} else {
				line += fmt.Sprintf(" %d.%d", pad.Filter, pad.Index)
			}
		}
		lines = append(lines, line)
	}
	return lines, nil
}

func readByLibavfilter(text string) (lines []string, err error) {
	graph := av.NewFilterGraph(1, "")
	defer graph.Free()
	var nodes []av.FilterNode
	av.Capture(func() { nodes, err = graph.Parse(text) })
	for _, node := range nodes {
		line := fmt.Sprintf("%s %q %q", node.Name(), node.Option(textOptions[0]), node.Option(textOptions[1]))
		inputs, _ := node.AudioPads()
		for input := range inputs {
			if from, output, linked := node.Feeder(input); linked {
				line += fmt.Sprintf(" %d.%d", slices.Index(nodes, from), output)
			} else {
				line += " open"
			}
		}
		lines = append(lines, line)
	}
	return lines, err
}

func TestGeneratedGraphsAreReadAsLibavfilterReadsThem(t *testing.T) {
	const graphs = 5000
	t.Chdir(t.TempDir()) // an unclosed quote can push text into metadata's option file
	// We refuse the first on purpose, and FFmpeg's versions disagree on the rest.
	disputed := []string{"fed by its own output", "follows a named option", "but is given"}
	accepted, refused := 0, 0
	for seed := range uint64(graphs) {
		text := generator{rand.New(rand.NewPCG(seed, 0))}.graph()
		ours, ourErr := readByUs(text)
		theirs, theirErr := readByLibavfilter(text)
		trailing := strings.HasSuffix(strings.TrimSpace(text), ",") || strings.HasSuffix(strings.TrimSpace(text), ";")
		switch {
		case ourErr != nil && slices.ContainsFunc(disputed, func(s string) bool { return strings.Contains(ourErr.Error(), s) }):
		case ourErr != nil:
			assert.Error(t, theirErr, "seed %d: %q: we say %v", seed, text, ourErr)
			refused++
		case theirErr == nil || !trailing:
			assert.NoError(t, theirErr, "seed %d: %q", seed, text)
			assert.Equal(t, theirs, ours, "seed %d: %q", seed, text)
			accepted++
		}
	}
	assert.Greater(t, accepted, graphs/3)
	assert.Greater(t, refused, graphs/20)
}

func TestQuotedTextStaysText(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 1))}
	for range 1000 {
		key, value := g.text(), g.text()
		text := "metadata=print:" + syntax.Quote(key) + ":value=" + syntax.Quote(value)
		want := []string{fmt.Sprintf("Parsed_metadata_0 %q %q open", key, value)}
		for _, read := range []func(string) ([]string, error){readByUs, readByLibavfilter} {
			got, err := read(text)
			require.NoError(t, err, text)
			require.Equal(t, want, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for seed := range uint64(20) {
		f.Add(generator{rand.New(rand.NewPCG(seed, 2))}.graph())
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := syntax.Parse(text); err != nil {
			var fault *syntax.Error
			require.ErrorAs(t, err, &fault)
			assert.NotEmpty(t, fault.Error())
		}
	})
}
