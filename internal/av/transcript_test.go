package av

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

// complain has libav log an error that quotes a name.
func complain(name string) error {
	_, err := ParseColor(name)
	return err
}

func TestATranscriptHasOnlyItsOwnCallsText(t *testing.T) {
	outer := Transcribe(func() {
		_ = complain("first")
		_ = complain("third")
	})
	assert.Equal(t, "Cannot find color 'first'\nCannot find color 'third'\n", outer)
	assert.Panics(t, func() { Transcribe(func() { panic("in the call") }) })
	assert.ErrorContains(t, complain("fourth"), "fourth")
}

func TestOtherThreadsLoseNoMessageToATranscript(t *testing.T) {
	var threads sync.WaitGroup
	for range 2 {
		threads.Go(func() {
			for range 2000 {
				assert.Equal(t, "Cannot find color 'ours'\n", Transcribe(func() { _ = complain("ours") }))
			}
		})
		threads.Go(func() {
			for range 2000 {
				assert.ErrorContains(t, complain("theirs"), "theirs")
			}
		})
	}
	threads.Wait()
}
