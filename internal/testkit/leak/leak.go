// Package leak finds goroutines that outlive the work that started them.
package leak

import (
	"time"

	"go.uber.org/goleak"
)

// Goroutines names those that ran at some moment. A count would not do: an earlier one may end at any
// time, and hide a leak.
type Goroutines struct{ known goleak.Option }

// NoteGoroutines returns those that run now.
func NoteGoroutines() Goroutines { return Goroutines{goleak.IgnoreCurrent()} }

// AwaitNewer waits for those started since to end. Its error has the stacks of any that outlast patience.
func (g Goroutines) AwaitNewer(patience time.Duration) error {
	deadline := time.Now().Add(patience)
	for {
		// Find pauses between its own tries, which last under a second.
		if err := goleak.Find(g.known); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}
