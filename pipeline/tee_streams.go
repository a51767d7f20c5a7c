package pipeline

import (
	"maps"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
)

// describe gives the branch's container the streams that it selects.
func (b *branch) describe(from, to *container) error {
	b.streams = map[int]branchStream{}
	for index, source := range from.streams {
		selected, err := matchesAny(from.muxer, b.selection, index)
		if err != nil {
			return err
		}
		if !selected && b.selection != nil {
			continue
		}
		stream, err := to.addStream(source.kind)
		if err == nil {
			err = stream.Mirror(from.muxer, source.MuxStream, to.format)
		}
		if err != nil {
			return err
		}
		b.streams[index] = branchStream{MuxStream: stream}
	}
	if len(b.streams) == 0 {
		return invalid("select=%s leaves it no stream", strings.Join(b.selection, ","))
	}
	for index, stream := range b.streams {
		chain, err := b.chainFor(stream.MuxStream, to)
		if err == nil && chain != "" {
			stream.filter, err = stream.Filter(chain)
			b.streams[index] = stream
		}
		if err != nil {
			return invalidJobError{err}
		}
	}
	return nil
}

// chainFor also brings back the headers that the encoder has left out for the sake of another branch.
func (b *branch) chainFor(stream av.MuxStream, c *container) (string, error) {
	for _, specifier := range b.chains.Names() {
		if matches, err := matchesAny(c.muxer, []string{specifier}, stream.Index()); err != nil || matches {
			return b.chains[specifier], err
		}
	}
	parameters, err := stream.Parameters()
	if err != nil || c.wantsGlobalHeader() || headerRepeater(parameters.Contents()) != headerDumper {
		return "", err
	}
	return headerDumper, nil
}

func matchesAny(muxer *av.Muxer, specifiers []string, index int) (bool, error) {
	for _, specifier := range specifiers {
		switch indices, err := muxer.Match(specifier); {
		case err != nil:
			return false, invalidJobError{err}
		case slices.Contains(indices, index):
			return true, nil
		}
	}
	return false, nil
}

// pass empties a packet of the output into write, if the branch takes its stream.
func (b *branch) pass(p streamPacket, write func(streamPacket) error) error {
	stream, selected := b.streams[p.stream.Index()]
	switch p.stream = stream.MuxStream; {
	case !selected:
		return nil
	case stream.filter == nil:
		return write(p)
	}
	return stream.filter.Pass(p.packet, p.timeBase, func(result av.Packet, timeBase av.Rational) error {
		return write(streamPacket{stream.MuxStream, result, timeBase})
	})
}

// drain writes what the bitstream filters still hold.
func (b *branch) drain(write func(streamPacket) error) error {
	for _, index := range slices.Sorted(maps.Keys(b.streams)) {
		stream := b.streams[index]
		if stream.filter == nil {
			continue
		}
		err := stream.filter.Pass(av.Packet{}, av.Rational{}, func(result av.Packet, timeBase av.Rational) error {
			return write(streamPacket{stream.MuxStream, result, timeBase})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *branch) close() {
	for _, stream := range b.streams {
		stream.filter.Close()
	}
}
