package fault

import (
	"context"
	"strconv"
)

// Wording says what a message calls the settings of a job. The zero Wording names the fields of the Go API.
type Wording bool

// Flags is the Wording of the command.
const Flags Wording = true

type wordingKey struct{}

// WithWording returns a context with which to open a job.
func WithWording(ctx context.Context, w Wording) context.Context {
	return context.WithValue(ctx, wordingKey{}, w)
}

// WordingIn returns what WithWording has put in a context, or the zero Wording.
func WordingIn(ctx context.Context) Wording {
	w, _ := ctx.Value(wordingKey{}).(Wording)
	return w
}

// Say chooses between two ways to put the same thing.
func (w Wording) Say(inFields, inFlags string) string {
	if w == Flags {
		return inFlags
	}
	return inFields
}

// Option names an option of libav's.
func (w Wording) Option(name string) string {
	return w.Say("the option "+strconv.Quote(name), "-"+name)
}
