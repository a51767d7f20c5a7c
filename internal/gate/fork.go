package gate

// Fork returns a Gate for a part of the job that commits and ends by itself. It protects the files that the job has read so far.
// The caller closes it.
func (g *Gate) Fork() *Gate {
	g.mu.Lock()
	defer g.mu.Unlock()
	fork := New()
	fork.journal, fork.watch = g.journal, g.watch
	for file, writer := range g.inputs {
		if writer == nil {
			fork.inputs[file] = nil
		}
	}
	return fork
}
