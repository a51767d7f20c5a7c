package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// option is one row of the tables from which parsing, help, completion and the manual all come.
type option struct {
	// usage is the name and then, unless it is a switch, a word for its value. A switch may also be written with
	// "no" added or removed.
	usage string
	// aliases are its other names, each with any stream specifier that it implies, as in "codec vcodec:v".
	aliases string
	// perStream lets a specifier follow the name.
	perStream bool
	// implied is the value of an option that takes one only after "=".
	implied string
	// takesDigit is for a switch that older versions of FFmpeg give a 0 or a 1.
	takesDigit bool
	// help is the manual's text, in Markdown. Its first sentence is the summary.
	help string
	value
}

// value says what becomes of an option's value.
type value struct {
	set func(text string) error
	// choices are offered in completion.
	choices []string
}

func (o option) name() string {
	name, _, _ := strings.Cut(o.usage, " ")
	return name
}

func (o option) placeholder() string { return strings.TrimPrefix(o.usage[len(o.name()):], " ") }

func (o option) isSwitch() bool { return o.placeholder() == "" }

// argument is an option as it is used. Its name is the first that the option has, or one of libav's.
type argument struct {
	name, specifier, value string
	// written is how the user spelt it, if it comes from the command line.
	written string
}

// key is the name with the specifier.
func (a argument) key() string { return strings.TrimSuffix(a.name+":"+a.specifier, ":") }

func (a argument) String() string { return "-" + cmp.Or(a.written, a.key()) }

type optionTable []option

// resolve finds the option that a name with any specifier stands for. A switch gets its value.
func (t optionTable) resolve(written string) (o option, a argument, found bool) {
	name, specifier, _ := strings.Cut(written, ":")
	for _, o := range t {
		for _, spelling := range append([]string{o.name()}, strings.Fields(o.aliases)...) {
			spelling, implied, _ := strings.Cut(spelling, ":")
			isNegated := o.isSwitch() && (name == "no"+spelling || "no"+name == spelling)
			if name != spelling && !isNegated {
				continue
			}
			a = argument{name: o.name(), specifier: specifier, value: o.implied}
			if !strings.HasPrefix(specifier, implied) { // as in -vcodec:0
				a.specifier = strings.TrimSuffix(implied+":"+specifier, ":")
			}
			if o.isSwitch() {
				a.value = strconv.FormatBool(!isNegated)
			}
			return o, a, true
		}
	}
	return o, argument{name: name, specifier: specifier}, false
}

func (t optionTable) has(name string) bool {
	return slices.ContainsFunc(t, func(o option) bool { return o.name() == name })
}

// spellings returns all that a user may want to type.
func (t optionTable) spellings() (names []string) {
	for _, o := range t {
		names = append(names, o.name())
		for alias := range strings.FieldsSeq(o.aliases) {
			alias, _, _ = strings.Cut(alias, ":")
			names = append(names, alias)
		}
	}
	return names
}

func (t optionTable) flagSet(name string) *pflag.FlagSet {
	flags := pflag.NewFlagSet(name, pflag.ContinueOnError)
	flags.SortFlags = false
	for _, o := range t {
		if o.isSwitch() {
			flags.BoolFunc(o.name(), o.help, o.set)
		} else {
			flags.Func(o.name(), o.help, o.set)
		}
	}
	return flags
}

// apply has pflag parse an argument that a table has.
func apply(flags *pflag.FlagSet, a argument) error {
	if err := flags.Set(a.name, a.value); err != nil {
		return usage("%v %s: %w", a, a.value, errors.Unwrap(err))
	}
	return nil
}

func calls(set func(text string) error, choices ...string) value { return value{set, choices} }

// into reads a value into a field.
func into[T any](field *T, parse func(string) (T, error), choices ...string) value {
	return value{choices: choices, set: func(text string) (err error) {
		*field, err = parse(text)
		return err
	}}
}

// intoNew is for a field that is nil until it is given.
func intoNew[T any](field **T, parse func(string) (T, error)) value {
	return calls(func(text string) error {
		parsed, err := parse(text)
		*field = &parsed
		return err
	})
}

func text[T ~string](field *T, choices ...string) value {
	return into(field, func(text string) (T, error) { return T(text), nil }, choices...)
}

func switches(field *bool) value { return into(field, strconv.ParseBool) }

// oneOf takes one of a few words.
func oneOf[T any](field *T, choices map[string]T) value {
	words := slices.Sorted(maps.Keys(choices))
	return into(field, func(text string) (T, error) {
		chosen, found := choices[text]
		if !found {
			return chosen, fmt.Errorf("it is not supported; the choices are %s", strings.Join(words, ", "))
		}
		return chosen, nil
	}, words...)
}
