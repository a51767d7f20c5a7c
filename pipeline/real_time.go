package pipeline

// IsRealTime reports whether an input goes on with the clock and cannot wait for the job, as a camera or a broadcast does.
func (p *Pipeline) IsRealTime() bool { return p.muxers.RealTime }
