package lavfi

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/syntax"
)

// suspects returns the user's filter that libavfilter's messages come from or name, or else all of theirs.
func (s *Spec) suspects(err error) []Filter {
	written := slices.DeleteFunc(slices.Clone(s.Filters), func(f Filter) bool { return f.At == syntax.Place{} })
	if explained, is := errors.AsType[*av.ExplainedError](err); is {
		for _, message := range explained.Messages {
			words := strings.Fields(strings.NewReplacer("'", " ", ".", " ").Replace(message.Text))
			if i := slices.IndexFunc(written, func(f Filter) bool {
				return f.Instance == message.Source || slices.Contains(words, f.Instance)
			}); i >= 0 {
				return written[i : i+1]
			}
		}
	}
	return written
}

// failure words an error of libavfilter's in terms of the filters that the user wrote.
func (s *Spec) failure(err error) error {
	var names []string
	for _, f := range s.suspects(err) {
		names = append(names, f.Title())
	}
	if names == nil {
		return fmt.Errorf("cannot convert the stream: %w", concise(err))
	}
	if err = concise(err); unequalTimes.MatchString(err.Error()) {
		err = fmt.Errorf("%w; put the same fps filter on both inputs", err)
	}
	return fault.In(strings.Join(names, ", "), err)
}

// refusal is failure for a run that cannot be set up, which is a fault of the graph.
func (s *Spec) refusal(err error) error {
	refused := &syntax.Error{Err: s.failure(err)}
	if suspects := s.suspects(err); len(suspects) > 0 {
		refused.At = suspects[0].At
	}
	return refused
}

var (
	repetition   = regexp.MustCompile(`^(Error applying|Error setting option|Failed to configure|Query format failed)`)
	unequalTimes = regexp.MustCompile(`(timebase|frame rate) .* do not match`)
	parsedName   = regexp.MustCompile(`Parsed_(\w+)_\d+`)
	insertedName = regexp.MustCompile(`auto_[a-z]+_\d+`)
)

// concise drops the lines that only say again that something has failed, and libavfilter's own names.
func concise(err error) error {
	var explained *av.ExplainedError
	if !errors.As(err, &explained) {
		return err
	}
	var causes []av.Message
	for i, message := range explained.Messages {
		if i == 0 || !repetition.MatchString(message.Text) {
			message.Text = insertedName.ReplaceAllString(parsedName.ReplaceAllString(message.Text, "$1"), "(a conversion)")
			causes = append(causes, message)
		}
	}
	return &av.ExplainedError{Err: explained.Err, Messages: causes}
}
