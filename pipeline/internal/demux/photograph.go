package demux

import "github.com/gofilter/gofilter/internal/av"

// PhotographMatrix decodes the first picture of a stream for its display matrix, which a photograph keeps there and
// not in a container. It takes the place of Read.
func (in *Demuxer) PhotographMatrix(stream *av.Stream) (matrix av.DisplayMatrix, found bool) {
	codec, found := stream.Codec.Decoder()
	if !found {
		return matrix, false
	}
	decoder, err := av.OpenDecoder(av.DecoderConfig{Codec: codec, Stream: stream, Scope: in.Scope, MaxPixels: in.Limits.FramePixels})
	if err != nil {
		return matrix, false
	}
	defer decoder.Close()
	in.demuxer.Keep(stream)
	packet, err := in.demuxer.Read()
	defer packet.Free()
	picture := av.NewFrame()
	defer picture.Free()
	if err != nil || decoder.Send(packet, 0) != nil || decoder.Send(av.Packet{}, 0) != nil || decoder.Receive(picture) != nil {
		return matrix, false
	}
	return picture.TakeDisplayMatrix()
}
