package pipeline

import "fmt"

// leaveOut is for a stream that the output has no place for. That is an error if a map named it.
func (out *output) leaveOut(k pick, reason string) error {
	stream := fmt.Sprintf("stream %d:%d (%v, %v)", k.input.index, k.stream.Index, k.stream.Kind, k.stream.Codec)
	if k.demand != "" {
		return invalid("-map %s: %s cannot be written, because %s; -map %[1]s? would go on without it", k.demand, stream, reason)
	}
	out.logger.Warn(fmt.Sprintf("%s is left out, because %s", stream, reason))
	return nil
}

func (p *Pipeline) warnOfUnusedInputs() {
	for _, in := range p.inputs {
		if len(in.kept) == 0 && in.Source == nil {
			p.job.Logger.Warn(fmt.Sprintf("no stream of %s is used; -map %d before an output asks for them", in, in.index))
		}
	}
}
