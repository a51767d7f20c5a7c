package fault

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAForeignErrorHidesOnlyEOF(t *testing.T) {
	own := &fs.PathError{Op: "read", Path: "table", Err: io.EOF}
	err := fmt.Errorf("outer: %w", Foreign(errors.Join(own, fs.ErrClosed)))

	assert.NotErrorIs(t, err, io.EOF)
	assert.ErrorIs(t, err, own)
	assert.ErrorIs(t, err, fs.ErrClosed)
	found, _ := errors.AsType[*fs.PathError](err)
	assert.Same(t, own, found)
	assert.EqualError(t, err, "outer: read table: EOF\nfile already closed")

	assert.NoError(t, Foreign(nil))
	assert.Same(t, fs.ErrClosed, Foreign(fs.ErrClosed))
}

func TestOnlyOurOwnCauseEndsAStream(t *testing.T) {
	for cause, ends := range map[error]bool{io.EOF: false, fmt.Errorf("peer: %w", io.EOF): false, ErrGiveUp: true} {
		ctx, cancel := context.WithCancelCause(t.Context())
		require.NoError(t, Cause(ctx))
		cancel(cause)
		require.EqualError(t, Cause(ctx), cause.Error())
		assert.Equal(t, ends, errors.Is(Cause(ctx), io.EOF), cause)
	}
}

func TestAPanicThatIsRaisedAgainKeepsItsFirstStack(t *testing.T) {
	first := &Panic{Value: "boom", Stack: []byte("the first stack")}
	assert.Equal(t, &FilterError{"mine", first}, Call("mine", func() error { first.Raise(); return nil }))
	assert.PanicsWithError(t, "boom\n\nthe first stack", first.Raise)
}
