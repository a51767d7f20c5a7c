package cli

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/catalog"
)

const synopsis = `gofilter runs FFmpeg's filtering jobs, on an NVIDIA GPU where there is one.

  gofilter [global options] {[input options] -i INPUT}... {[output options] OUTPUT}...

  gofilter -i talk.mp4 -i studio.png \
    -filter_complex "[0:v]chromakey=0x30A038:0.09:0.04[fg];[1:v][fg]overlay" out.mp4

Subcommands:
  filters	list the filters
  help FILTER	describe a filter and its options
  doctor	say what this machine can do, and what it lacks
  bench	time the filters beside FFmpeg's
  completion SHELL	print the script that completes commands in bash, zsh or fish
`

const afterword = `
S is a stream specifier, such as v, a:1 or 2.
A file also takes the options of its libav codecs, format and protocol, such as -crf, -preset,
-threads, -framerate and -movflags. "-" is standard input or output.
`

// table aligns the columns, set apart by tabs, of what write writes.
func table(stdout io.Writer, write func(text *strings.Builder)) error {
	var text strings.Builder
	write(&text)
	const padding = 2
	columns := tabwriter.NewWriter(stdout, 0, 0, padding, ' ', 0)
	if _, err := io.WriteString(columns, text.String()); err != nil {
		return err
	}
	return columns.Flush()
}

func runHelp(_ context.Context, args []string, stdout io.Writer) error {
	switch {
	case len(args) > 1:
		return usage("help takes the name of one filter")
	case len(args) == 0 || subcommands()[args[0]] != nil && args[0] != "bench": // which is also a filter
		return table(stdout, writeUsage)
	default:
		return describeFilter(stdout, args[0])
	}
}

// dashesOf gives FFmpeg's options one dash and ours two, as the manual does. Either takes both.
func dashesOf(name string) string {
	if strings.Contains(name, "-") || slices.Contains([]string{"confine", "device", "explain", limitOption, "refresh", "resume"}, name) {
		return "--"
	}
	return "-"
}

// forms returns the ways to write the option, with its first name and its value first.
func (o option) forms() []string {
	first := dashesOf(o.name()) + o.name()
	if o.perStream && !strings.HasPrefix(first, "--") {
		first += "[:S]"
	}
	if !o.isSwitch() && o.implied == "" {
		first += " " + o.placeholder()
	}
	forms := []string{first}
	for _, alias := range (optionTable{o}).spellings()[1:] {
		forms = append(forms, "-"+alias)
	}
	return forms
}

var markup = regexp.MustCompile("`|\\[([^]]*)]\\([^)]*\\)")

// plain returns Markdown without its quotes and links.
func plain(markdown string) string { return markup.ReplaceAllString(markdown, "$1") }

func writeOptions(text *strings.Builder, title string, table optionTable) {
	text.WriteString(title + "\n")
	for _, o := range table {
		if summary, _, _ := strings.Cut(plain(o.help), ". "); summary != "" {
			fmt.Fprintf(text, "  %s\t%s\n", strings.Join(o.forms()[:min(len(o.forms()), 3)], ", "), summary)
		}
	}
}

func writeUsage(text *strings.Builder) {
	text.WriteString(synopsis)
	writeOptions(text, "\nGlobal options:", declared().global)
	writeOptions(text, "\nInput options:", declared().input)
	writeOptions(text, "\nOutput options:", declared().output)
	text.WriteString(afterword)
}

func runFilters(_ context.Context, args []string, stdout io.Writer) error {
	if len(args) > 0 {
		return usage("filters takes no arguments; gofilter help FILTER describes one")
	}
	return table(stdout, func(text *strings.Builder) {
		text.WriteString("Native filters, on CUDA and SIMD:\n")
		for _, native := range filters.All() {
			fmt.Fprintf(text, "  %s\t%s\n", native.Name, native.Summary)
		}
		text.WriteString("\nlibavfilter draws for drawtext, subtitles and ass, and what it draws is blended on CUDA and SIMD.\n")
		text.WriteString("\nFilters of libavfilter, on the CPU:\n")
		for _, kind := range av.Filters() {
			name := kind.Name()
			if _, shadowed := catalog.FindNative(filters.All(), name); shadowed {
				name = "lavfi." + name
			}
			fmt.Fprintf(text, "  %s\t%s\n", name, kind.Summary())
		}
	})
}

func describeFilter(stdout io.Writer, name string) error {
	if spelling, found := catalog.FindHardwareFilter(name); found {
		options := ""
		if spelling.Options != nil {
			options = " It takes FFmpeg's options: " + strings.Join(spelling.Options, ", ") + "."
		}
		if _, err := fmt.Fprintf(stdout, "%s runs as %s, on any device.%s\n\n", name, spelling.RunsAs, options); err != nil {
			return err
		}
		name = spelling.RunsAs
	}
	if native, found := catalog.FindNative(filters.All(), name); found {
		return table(stdout, func(text *strings.Builder) { describeNative(text, native) })
	}
	if kind, found := av.FindFilter(strings.TrimPrefix(name, "lavfi.")); found {
		return table(stdout, func(text *strings.Builder) { describeLibav(text, kind) })
	}
	return usageError{catalog.UnknownFilter(filters.All(), name)}
}

func describeNative(text *strings.Builder, native filter.Definition) {
	fmt.Fprintf(text, "%s: %s\n", strings.Join(append([]string{native.Name}, native.Aliases...), ", "), native.Summary)
	text.WriteString("\n  OPTION\tVALUES\tDEFAULT\tMEANING\n")
	for _, o := range catalog.NativeOptions(native.New(), new(filter.Expression)) {
		fmt.Fprintf(text, "  %s\t%s\t%s\t%s\n", strings.Join(append([]string{o.Name}, o.Aliases...), ", "), o.Values, o.Default, o.Help)
	}
	if _, found := av.FindFilter(native.Name); found {
		fmt.Fprintf(text, "\nFFmpeg's own is lavfi.%s, which also runs for any option that only it has.\n", native.Name)
	}
}

func describeLibav(text *strings.Builder, kind av.FilterKind) {
	fmt.Fprintf(text, "%s (libavfilter): %s\n\n", kind.Name(), kind.Summary())
	for _, o := range kind.Options() {
		choices := ""
		if len(o.Choices) > 0 {
			choices = " (" + strings.Join(o.Choices, ", ") + ")"
		}
		fmt.Fprintf(text, "  %s\t%s%s\n", o.Name, o.Help, choices)
	}
}
