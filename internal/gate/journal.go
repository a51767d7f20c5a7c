package gate

// A Journal remembers the files that a job has made, so that the job may replace them when it runs again after a crash.
// It is called under the Gate's lock.
type Journal interface {
	Note(place string) error
	// Has reports whether the file at a place is one that was noted, and not another of the same name.
	Has(place string) bool
}

// KeepJournal holds until it is called again, which may be with nil.
func (g *Gate) KeepJournal(journal Journal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.journal = journal
}

func (g *Gate) madeEarlier(place string) bool { return g.journal != nil && g.journal.Has(place) }
