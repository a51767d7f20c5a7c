package demux

import (
	"cmp"
	"context"
	"errors"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// This file has what differs when the input is an application's Reader.

func (in *Demuxer) openReader(ctx context.Context, config *av.DemuxerConfig) (err error) {
	switch {
	case in.Reader == nil:
		return nil
	case in.Format == "image2":
		return stage.Invalid(`the format image2 opens files by name; leave Format empty, or set it to "image2pipe"`)
	case config.Format.IsDevice():
		return stage.Invalid("the format %s opens its input by name, so it needs a URL", in.Format)
	}
	if in.reader, err = endpoint.NewReader(endpoint.NewCaller(ctx, in.Timeout), in.Reader); err != nil {
		return err
	}
	if config.Reader = in.reader; in.reader.Whole != nil {
		if config.Reader = in.reader.Whole; in.reader.Whole.Size() == 0 {
			return errors.New("it is empty, or has been read to its end")
		}
	}
	// A Reader is often an upload, and a playlist in it could name any file or host. An empty list would allow all.
	config.Options[protocolList] = cmp.Or(config.Options[protocolList], "none")
	return nil
}

func (in *Demuxer) isStreamedReader() bool { return in.reader != nil && in.reader.Whole == nil }

// ReaderErr returns the failure that a Reader has had so far, which otherwise follows the packets that came before it.
func (in *Demuxer) ReaderErr() error {
	if in.reader == nil {
		return nil
	}
	return in.reader.Err()
}

func (in *Demuxer) explainIndexAtEnd(err error) error {
	remedy := "name the file itself"
	if in.Reader != nil {
		remedy = "give a Reader that can seek"
	}
	return endpoint.NeedsSeeking("%w; %s, or write the file with %s", err, remedy,
		in.Say(`the option "movflags" set to "+faststart"`, "-movflags +faststart"))
}
