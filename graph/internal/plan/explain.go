package plan

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/frame"
)

// report is a plan as it is shown, and the schema of its JSON.
type report struct {
	Steps    []stepReport `json:"steps"`
	Notes    []string     `json:"notes,omitempty"`
	Warnings []string     `json:"warnings,omitempty"`
}

type stepReport struct {
	ID      int          `json:"id"`
	Kind    Kind         `json:"kind"`
	Name    string       `json:"name"`
	Device  string       `json:"device"`
	Inputs  []edgeReport `json:"inputs,omitempty"`
	Outputs []string     `json:"outputs,omitempty"`
	Reasons []string     `json:"reasons,omitempty"`
}

type edgeReport struct {
	From   int    `json:"from"`
	Format string `json:"format"`
}

func (p *Plan) report() report {
	r := report{Notes: p.Notes, Warnings: p.Warnings}
	ids := map[*Step]int{}
	for i, step := range p.Steps {
		ids[step] = i + 1
		s := stepReport{ID: i + 1, Kind: step.Kind, Name: step.Name, Device: step.Memory.Linear().String(), Reasons: step.Reasons}
		if kind := step.conversion(); kind != nil {
			s.Kind = Kind(kind.Name)
		}
		if step.Memory == frame.Host {
			s.Device = "cpu"
		}
		for _, edge := range step.In {
			s.Inputs = append(s.Inputs, edgeReport{ids[edge.From], edge.describe()})
		}
		for _, edge := range step.Out {
			s.Outputs = append(s.Outputs, edge.describe())
		}
		r.Steps = append(r.Steps, s)
	}
	return r
}

func (s Stream) describe() string {
	switch {
	case s.Motion.IsOneFrame():
		return s.Format.String() + ", still"
	case s.FrameRate.Num > 0:
		return fmt.Sprintf("%v, %.5g fps", s.Format, s.FrameRate.Float())
	default:
		return s.Format.String()
	}
}

func (s stepReport) title() string {
	if s.Kind == Libav {
		return fmt.Sprintf("%s (libavfilter)", s.Name)
	}
	return s.Name
}

// String gives each step with its device, the steps that it reads, its output and its reasons.
func (p *Plan) String() string {
	var text strings.Builder
	r := p.report()
	for _, step := range r.Steps {
		fmt.Fprintf(&text, "%2d  %-4s  %s", step.ID, step.Device, step.title())
		separator := " <- "
		for _, input := range step.Inputs {
			text.WriteString(separator + strconv.Itoa(input.From))
			separator = ", "
		}
		text.WriteString("\n")
		writeLines(&text, "            gives ", step.Outputs)
		writeLines(&text, "            why: ", step.Reasons)
	}
	writeLines(&text, "note: ", r.Notes)
	writeLines(&text, "warning: ", r.Warnings)
	return text.String()
}

func writeLines(text *strings.Builder, prefix string, lines []string) {
	for _, line := range lines {
		text.WriteString(prefix + line + "\n")
	}
}

// JSON gives the same facts as String, for programs.
func (p *Plan) JSON() []byte {
	text, err := json.MarshalIndent(p.report(), "", "  ")
	if err != nil {
		panic(err) // a report holds only text and integers
	}
	return append(text, '\n')
}

// Graphviz draws the plan in the DOT language, with the steps on the GPU in green.
func (p *Plan) Graphviz() string {
	var text strings.Builder
	text.WriteString("digraph plan {\n  node [shape=box, style=filled];\n")
	fills := map[bool]string{true: "white", false: "palegreen"}
	for _, step := range p.report().Steps {
		lines := append([]string{step.title() + " on " + step.Device}, step.Reasons...)
		fmt.Fprintf(&text, "  %d [label=%s, fillcolor=%s];\n", step.ID, dotString(strings.Join(lines, "\n")), fills[step.Device == "cpu"])
		for _, input := range step.Inputs {
			fmt.Fprintf(&text, "  %d -> %d [label=%s];\n", input.From, step.ID, dotString(input.Format))
		}
	}
	text.WriteString("}\n")
	return text.String()
}

func dotString(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "&", "&amp;").Replace(text) + `"`
}
