package playout

import (
	"slices"
	"time"
)

// transits remembers the shortest and the longest of each of the last few seconds in which frames came.
type transits struct {
	shortest, longest [10]time.Duration
	// count is of the seconds so far, of which the last began at since.
	count int
	since time.Duration
}

// add reports whether a second has ended.
func (t *transits) add(transit, now time.Duration) (ended bool) {
	if ended = t.count > 0 && now-t.since >= time.Second; ended || t.count == 0 {
		t.shortest[t.count%len(t.shortest)], t.longest[t.count%len(t.longest)] = transit, transit
		t.count, t.since = t.count+1, now
	}
	last := (t.count - 1) % len(t.shortest)
	t.shortest[last], t.longest[last] = min(t.shortest[last], transit), max(t.longest[last], transit)
	return ended
}

func (t *transits) floor() time.Duration {
	return slices.Min(t.shortest[:min(t.count, len(t.shortest))])
}

// ceiling passes over the two worst seconds, so that one hiccup does not delay all that follows it.
func (t *transits) ceiling() time.Duration {
	all := t.longest
	known := all[:min(t.count, len(all))]
	slices.Sort(known)
	return known[len(known)-1-min(2, (len(known)-1)/2)]
}
