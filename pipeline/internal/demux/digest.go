package demux

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"time"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Digest writes all that a job could take from an input to a hash, whether that is a file, a list of files or a download.
func Digest(ctx context.Context, config Config, files *gate.Gate, hash io.Writer) error {
	if config.Format == "lavfi" { // whose packets are addresses, and may never end
		_, err := io.WriteString(hash, config.URL)
		return err
	}
	config.Loop, config.Options = false, maps.Clone(config.Options)
	maps.DeleteFunc(config.Options, func(name, _ string) bool { return name == "loop" || name == "ignore_loop" })
	in := &Demuxer{Config: config}
	defer func() { in.Close(time.Now().Add(CloseTimeout)) }()
	if _, err := in.Open(ctx, files); err != nil {
		return err
	}
	fmt.Fprintln(hash, in.demuxer.Describe(0, ""))
	timeBases := map[int]av.Rational{}
	for _, stream := range in.demuxer.Streams {
		parameters, err := stream.Parameters()
		if err != nil {
			return err
		}
		fmt.Fprintln(hash, parameters.Contents())
		timeBases[stream.Index] = stream.TimeBase
		in.demuxer.Keep(stream)
	}
	// Streams may be stored well apart.
	const slack = time.Minute
	end := timeline.Never
	if in.Duration > 0 {
		end = in.FirstTime(nil) + in.Start + in.Duration + slack
	}
	for at := time.Duration(0); at < end; {
		packet, err := in.demuxer.Read()
		if errors.Is(err, av.ErrEOF) {
			return nil
		} else if err != nil {
			return err
		}
		if timeBase, known := timeBases[packet.Stream()]; known && packet.Times().DTS != av.NoTimestamp {
			at = timeline.ToTime(packet.Times().DTS, timeBase)
		}
		fmt.Fprintln(hash, packet.Stream(), packet.Times(), packet.Size())
		_, _ = hash.Write(packet.Data()) // a hash never fails
		packet.Free()
	}
	return nil
}
