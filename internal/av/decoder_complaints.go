package av

import "sync"

// complaints counts the errors in a decoder's log. One error is often several lines, and the lines of
// different threads interleave, so it goes by the commonest kind of line, which timing does not affect.
type complaints struct {
	mutex  sync.Mutex
	byKind map[messageKind]int
	most   int
}

func (c *complaints) add(kind messageKind) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.byKind == nil {
		c.byKind = map[messageKind]int{}
	}
	c.byKind[kind]++
	c.most = max(c.most, c.byKind[kind])
}

func (c *complaints) count() int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.most
}
