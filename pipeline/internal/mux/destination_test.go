package mux

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFullSpoolWaitsOrFails(t *testing.T) {
	for _, waits := range []bool{false, true} {
		s, stalled := newSpool(1<<20, waits), make(chan struct{})
		var done []int
		require.NoError(t, s.add(1<<20, func() { <-stalled; done = append(done, 1) }))
		if !waits {
			assert.ErrorContains(t, s.add(1, func() { done = append(done, 0) }), "more than 1 MiB behind")
			assert.NoError(t, s.add(0, func() { done = append(done, 2) }), "a trailer takes no room")
		}
		if close(stalled); waits {
			assert.NoError(t, s.add(1, func() { done = append(done, 2) }))
		}
		s.close()
		assert.Equal(t, []int{1, 2}, done)
	}
}
