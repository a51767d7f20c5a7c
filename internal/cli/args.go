package cli

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/syntax"
)

// group is a file with the options that stand before it.
type group struct {
	url       string
	isInput   bool
	arguments []argument
}

// tables holds the options by where they stand, for those who only ask what there is.
type tables struct{ global, input, output, all optionTable }

var declared = sync.OnceValue(func() (t tables) {
	c := &command{}
	t.global, t.input, t.output = slices.Concat(c.options(), c.listings(), c.harmless()), c.newInput("").options(), c.newOutput("").options()
	t.all = slices.Concat(t.global, t.output, t.input)
	return t
})

// fromFile starts the name of an argument whose value is in a file, as in -/vf.
const fromFile = "/"

// splitArguments does what pflag cannot: it finds FFmpeg's groups, and reads long names after one dash.
func splitArguments(args []string) (globals []argument, groups []group, err error) {
	var pending []argument
	for len(args) > 0 {
		var a argument
		if a, args, err = nextArgument(args); err != nil {
			return nil, nil, err
		}
		switch {
		case a.name == "" || a.name == "i":
			groups, pending = append(groups, group{a.value, a.name == "i", pending}), nil
		case a.name == vsync: // it is also for the output that follows, whatever a later one says
			globals, pending = append(globals, a), append(pending, a)
		case declared().global.has(strings.TrimPrefix(a.name, fromFile)):
			globals = append(globals, a)
		default:
			pending = append(pending, a)
		}
	}
	for _, a := range pending {
		if !slices.Contains([]string{vsync, "threads", "strict"}, a.name) {
			return nil, nil, usage("no file follows %v; options go before the input or output that they are for", a)
		}
	}
	return globals, groups, nil
}

// nextArgument reads one option, or the name of an output, which it returns with no name.
func nextArgument(args []string) (a argument, rest []string, err error) {
	word, rest := args[0], args[1:]
	switch {
	case word == "--" && len(rest) > 0:
		return argument{value: rest[0]}, rest[1:], nil
	case word == "-" || !strings.HasPrefix(word, "-"):
		return argument{value: word}, rest, checkDashes(word)
	}
	written, attached, isAttached := strings.Cut(strings.TrimPrefix(word[1:], "-"), "=")
	name, isFromFile := strings.CutPrefix(written, fromFile)
	o, a, found := declared().all.resolve(name)
	if !found && hasKindPrefix(a.name) {
		o, a, found = declared().all.resolve(strings.TrimSuffix(a.name[1:]+":"+a.name[:1]+":"+strings.TrimLeft(a.specifier, a.name[:1]+":"), ":"))
	}
	a.written = written
	if err := checkName(a, found); err != nil {
		return a, nil, err
	}
	if !isAttached && o.takesDigit && len(rest) > 0 && (rest[0] == "0" || rest[0] == "1") {
		attached, rest, isAttached = rest[0], rest[1:], true
	}
	switch on, err := strconv.ParseBool(attached); {
	case isAttached && found && o.isSwitch() && err == nil:
		a.value = strconv.FormatBool(on == (a.value == "true"))
	case isAttached:
		a.value = attached
	case a.value != "":
	case len(rest) == 0:
		return a, nil, usage("-%s needs a value", written)
	default:
		a.value, rest = rest[0], rest[1:]
	}
	if isFromFile {
		a.name = fromFile + a.name
	}
	return a, rest, nil
}

// hasKindPrefix reports whether a name is that of a codec's option for one kind of stream, as -vprofile is -profile:v.
func hasKindPrefix(name string) bool {
	return strings.IndexAny(name, "vas") == 0 && !av.IsOption(name) && av.IsCommonCodecOption(name[1:])
}

// checkName lets through an option that is not one of ours only if libav may take it.
func checkName(a argument, isOurs bool) error {
	switch reason := whyMissing(a.name); {
	case isOurs || a.name == "i":
		return nil
	case reason != "":
		return usage("FFmpeg's -%s is not supported. %s", a.name, plain(reason))
	case av.IsOption(a.name) || av.IsScalerOption(a.name) || av.IsResamplerOption(a.name):
		return nil
	}
	return usage("there is no option %v%s", a, syntax.Suggest(a.name, append(declared().all.spellings(), commonLibavOptions...)))
}

// commonLibavOptions are worth suggesting, unlike the thousands of others.
var commonLibavOptions = []string{"crf", "cq", "preset", "tune", "movflags", "threads", "framerate", "video_size"}

// checkDashes catches an option that a word processor or a web page has given a typographic dash.
func checkDashes(word string) error {
	if name := strings.TrimLeft(word, "‐‑‒–—−"); name != word && !strings.ContainsAny(name, ". ") {
		return usage("%s starts with a typographic dash; type -%s", word, name)
	}
	return nil
}

// addLibavOption adds an option of a codec, a format or a protocol. Flags with a sign add up, and any other
// value overrules those before it for the same streams.
func addLibavOption(options map[string]string, a argument) {
	if strings.Contains(a.name, "flags") && strings.IndexAny(a.value, "+-") == 0 {
		a.value = options[a.key()] + a.value
	} else {
		maps.DeleteFunc(options, func(key, _ string) bool { return strings.HasPrefix(key, a.key()+":") })
	}
	options[a.key()] = a.value
}
