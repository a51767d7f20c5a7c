package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
)

// parsed declares a flag whose value parse reads into a field.
func parsed[T any](flags *pflag.FlagSet, field *T, name, help string, parse func(string) (T, error)) {
	flags.Func(name, help, func(text string) (err error) {
		*field, err = parse(text)
		return err
	})
}

// toggle declares one of a pair of flags, such as -stats and -nostats, that set the same field.
func toggle(flags *pflag.FlagSet, field *bool, to bool, name, help string) {
	flags.BoolFunc(name, help, func(text string) error {
		on, err := strconv.ParseBool(text)
		*field = on == to
		return err
	})
}

// choice declares a flag that takes one of a few words.
func choice[T any](flags *pflag.FlagSet, field *T, name, help string, choices map[string]T) {
	words := slices.Sorted(maps.Keys(choices))
	parsed(flags, field, name, help, func(text string) (T, error) {
		chosen, found := choices[text]
		if !found {
			return chosen, fmt.Errorf("it is not supported; the choices are %s", strings.Join(words, ", "))
		}
		return chosen, nil
	})
	offer(flags, name, words...)
}

const choicesAnnotation = "choices"

// offer notes values of a flag, for completion.
func offer(flags *pflag.FlagSet, name string, values ...string) {
	flags.Lookup(name).Annotations = map[string][]string{choicesAnnotation: values}
}

func atLeast[T int | int64](least T) func(string) (T, error) {
	return func(text string) (T, error) {
		number, err := strconv.ParseInt(text, 10, 32)
		if err != nil || T(number) < least {
			return 0, fmt.Errorf("it must be a whole number, %d or more", least)
		}
		return T(number), nil
	}
}

func parseTime(text string) (time.Duration, error) {
	duration, ok := av.ParseDuration(text)
	if !ok || duration < 0 {
		return 0, errors.New("it is not a time, such as 12.5 or 1:02:03")
	}
	return duration, nil
}

func parseLength(text string) (time.Duration, error) {
	length, err := parseTime(text)
	if err == nil && length == 0 {
		return 0, errors.New("it must be more than zero")
	}
	return length, err
}

func parseRate(text string) (frame.Rational, error) {
	rate, ok := av.ParseFrameRate(text)
	if !ok {
		return frame.Rational{}, errors.New("it is not a frame rate, such as 30 or 30000/1001")
	}
	return frame.Rational(rate), nil
}

func parseSize(text string) (width, height int, err error) {
	width, height, ok := av.ParseSize(text)
	if !ok {
		return 0, 0, errors.New("it is not a size, such as 1280x720")
	}
	return width, height, nil
}

func parseSampleRate(text string) (int, error) {
	if thousands, inKilohertz := strings.CutSuffix(text, "k"); inKilohertz {
		rate, _ := strconv.ParseFloat(thousands, 64)
		text = strconv.FormatFloat(rate*1000, 'f', 0, 64)
	}
	return atLeast(1)(text)
}

// span holds -ss, -t and -to.
type span struct{ start, length, end time.Duration }

func (s *span) declare(flags *pflag.FlagSet) {
	parsed(flags, &s.start, "ss", "start exactly at this `TIME`", parseTime)
	parsed(flags, &s.length, "t", "stop after this much `TIME`", parseLength)
	parsed(flags, &s.end, "to", "stop at this `TIME`", parseLength)
}

func (s *span) resolve() (start, duration time.Duration, err error) {
	switch {
	case s.end == 0:
		return s.start, s.length, nil
	case s.length != 0:
		return 0, 0, usage("-t and -to cannot both be given for one file")
	case s.end <= s.start:
		return 0, 0, usage("-to (%v) must come after -ss (%v); for a length, use -t", s.end, s.start)
	}
	return s.start, s.end - s.start, nil
}

// readScript returns the text of a graph script.
func readScript(path string, limits graph.Limits) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer file.Close()
	maxBytes := min(int64(limits.WithDefaults().GraphBytes), math.MaxInt64-1)
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return "", errors.Unwrap(err)
	}
	if int64(len(data)) > maxBytes {
		return "", fmt.Errorf("the file is too long: %w", &graph.LimitError{Limit: graph.LimitGraphBytes, Max: maxBytes})
	}
	text, _, err := transform.String(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), string(data))
	switch {
	case err != nil || strings.ContainsRune(text, 0):
		return "", errors.New("it is not UTF-8 text; save it as UTF-8")
	case strings.TrimSpace(text) == "":
		return "", errors.New("the file is empty")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), nil
}
