package cli

import (
	"context"
	"embed"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/catalog"
)

//go:embed completion
var completionScripts embed.FS

var shells = []string{"bash", "fish", "zsh"}

// runCompletion prints a shell's script. The script runs it again with "--" and the words up to the
// cursor, for a list of what the last one may become.
func runCompletion(_ context.Context, args []string, stdout io.Writer) error {
	if len(args) > 1 && args[0] == "--" {
		last := len(args) - 1
		var list strings.Builder
		for _, candidate := range complete(args[1:last], args[last]) {
			list.WriteString(candidate + "\n")
		}
		_, err := io.WriteString(stdout, list.String())
		return err
	}
	if len(args) != 1 || !slices.Contains(shells, args[0]) {
		return usage("completion takes the name of a shell: %s", strings.Join(shells, ", "))
	}
	script, err := completionScripts.ReadFile("completion/gofilter." + args[0])
	if err == nil {
		_, err = stdout.Write(script)
	}
	return err
}

// complete returns what word may become, with a space if nothing can be added to that. With no
// candidate, the shell offers the names of files.
func complete(before []string, word string) []string {
	if len(before) == 0 && !strings.HasPrefix(word, "-") {
		return matching(word, "", slices.Sorted(maps.Keys(subcommands())), " ")
	}
	previous := ""
	if len(before) > 0 {
		previous = before[len(before)-1]
	}
	table, isJob := declared().all, true
	switch {
	case len(before) == 1 && previous == "help":
		return matching(word, "", catalog.Names(filters.All()), " ")
	case len(before) == 1 && previous == "completion":
		return matching(word, "", shells, " ")
	case len(before) > 0 && before[0] == "bench":
		table, isJob = new(benchRequest).options(), false
	case len(before) > 0 && subcommands()[before[0]] != nil:
		return nil
	}
	if o, found := findOption(table, previous); found && !o.isSwitch() && o.implied == "" {
		return completeValue(o, "", word)
	}
	name, _, hasValue := strings.Cut(word, "=")
	if o, found := findOption(table, name); hasValue && found {
		return completeValue(o, name+"=", word)
	}
	return completeOption(table, isJob, word)
}

// findOption returns the one that a word of the command line names.
func findOption(table optionTable, word string) (o option, found bool) {
	if name, isOption := strings.CutPrefix(word, "-"); isOption {
		o, _, found = table.resolve(strings.TrimPrefix(name, "-"))
	}
	return o, found
}

func completeOption(table optionTable, isJob bool, word string) []string {
	if !strings.HasPrefix(word, "-") {
		return nil
	}
	dashes, names := "--", table.spellings()
	if isJob {
		names = slices.Concat(names, commonLibavOptions, []string{"i"})
		if strings.HasPrefix(word, dashes) {
			names = slices.DeleteFunc(names, func(name string) bool { return dashesOf(name) != dashes })
		} else {
			dashes = "-"
		}
	}
	name, _, hasSpecifier := strings.Cut(word, ":")
	if o, found := findOption(table, name); hasSpecifier && found && o.perStream {
		return matching(word, name+":", []string{"v", "a", "s"}, " ")
	}
	return matching(word, dashes, names, " ")
}

func completeValue(o option, head, word string) []string {
	values := slices.Clone(o.choices)
	switch {
	case o.placeholder() == "GRAPH":
		return completeGraph(word)
	case o.name() == "pix_fmt":
		for _, pixel := range av.SoftwarePixelFormats() {
			values = append(values, pixel.String())
		}
	}
	return matching(word, head, values, " ")
}

// completeGraph completes the name of the last filter, or of its last option.
func completeGraph(word string) []string {
	start := strings.LastIndexAny(word, `,;]"'`) + 1
	name, _, hasOptions := strings.Cut(word[start:], "=")
	if !hasOptions {
		return matching(word, word[:start], catalog.Spellings(filters.All()), "")
	}
	start = max(start+len(name), strings.LastIndex(word, ":")) + 1
	return matching(word, word[:start], optionNames(name), "=")
}

func optionNames(filterName string) []string {
	var names []string
	if native, found := catalog.FindNative(filters.All(), filterName); found {
		for _, option := range catalog.NativeOptions(native.New(), new(filter.Expression)) {
			names = append(names, option.Name)
		}
	} else if kind, found := av.FindFilter(strings.TrimPrefix(filterName, "lavfi.")); found {
		for _, option := range kind.Options() {
			names = append(names, option.Name)
		}
	}
	return names
}

// matching puts each name between head and tail, and returns those that start with word, in order.
func matching(word, head string, names []string, tail string) []string {
	var found []string
	for _, name := range names {
		candidate := head + name
		if !strings.HasSuffix(name, "=") {
			candidate += tail
		}
		if strings.HasPrefix(candidate, word) {
			found = append(found, candidate)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
