package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gofilter/gofilter/internal/av"
)

func (in *input) open(ctx context.Context) (err error) {
	if err := in.validate(); err != nil {
		return err
	}
	if in.Source != nil {
		in.demuxer, err = av.DescribeStream(in.Source.config.stream())
		return err
	}
	config := av.DemuxerConfig{URL: in.URL, CheckSize: in.job.Limits.CheckSize, MostPixels: in.job.Limits.FramePixels}
	if in.Format != "" {
		var found bool
		if config.Format, found = av.FindInputFormat(in.Format); !found {
			return invalid("there is no input format %q", in.Format)
		}
	}
	in.locate(&config)
	offered := in.offeredOptions()
	config.Options = maps.Clone(offered)
	for key, value := range in.Options {
		name, _, _ := strings.Cut(key, ":")
		config.Options[name] = value
		delete(offered, name)
	}
	if err := in.confine(&config); err != nil {
		return err
	}
	if err := in.openPipe(&config); err != nil {
		return err
	}
	if err := in.bufferList(ctx, &config); err != nil {
		return err
	}
	in.setTimeout(&config)
	if err := in.openDemuxer(ctx, config); err != nil {
		return in.explainOpenError(err)
	}
	in.captures, in.opened = in.demuxer.Format.Captures(), time.Now()
	in.decoderOptions = maps.Clone(in.demuxer.Unused)
	maps.DeleteFunc(in.decoderOptions, func(name, _ string) bool { return offered[name] != "" })
	if in.Loop && (!in.holdsPictures() || in.mayBeAnimated()) {
		return invalid("-loop is for still pictures; to repeat this input, use -stream_loop -1")
	}
	return nil
}

func (in *input) validate() error {
	switch {
	case in.Source != nil && !reflect.DeepEqual(in.Input, Input{Source: in.Source}):
		return invalid("an Input with a Source takes no other setting")
	case in.Source != nil:
		return in.Source.check(in.job.Limits)
	case in.URL == "" && in.Format == "":
		return invalid("it has neither a URL nor a Source")
	case strings.ContainsRune(in.URL, 0):
		return invalid("its name holds a zero byte")
	case in.Start < 0 || in.Duration < 0:
		return invalid("its start and its duration cannot be negative")
	case !isUsable(in.FrameRate):
		return invalid("%v is not a frame rate", in.FrameRate)
	case in.Repeat < Forever:
		return invalid("it cannot be repeated %d times", in.Repeat)
	case in.isRawVideo() && in.Options["video_size"] == "":
		return invalid("raw video does not describe itself; give -f rawvideo, -s WIDTHxHEIGHT and -pix_fmt before -i")
	}
	return nil
}

// descriptor returns the file descriptor that the URL names, if it does.
func (in *input) descriptor() (number int, found bool) {
	if in.isStandardInput() {
		return syscall.Stdin, true
	}
	text, isPipe := strings.CutPrefix(in.URL, "pipe:")
	number, err := strconv.Atoi(text)
	return number, isPipe && err == nil
}

func (in *input) locate(config *av.DemuxerConfig) {
	_, isDescriptor := in.descriptor()
	switch {
	case isDescriptor:
		in.location.url = "pipe:"
	case !config.Format.IsDevice() || in.Format == "image2":
		in.location = locate(in.URL)
	case in.Format != "lavfi" && !config.Format.Captures():
		in.location.url = in.URL // such as RTSP, which is a format and no protocol
	default:
		return
	}
	config.URL = in.location.url
}

// openPipe takes over the reading of a pipe, in which libav cannot be interrupted.
func (in *input) openPipe(config *av.DemuxerConfig) (err error) {
	number, isDescriptor := in.descriptor()
	switch info := in.location.info; {
	case isDescriptor:
		if number, err = unix.FcntlInt(uintptr(number), unix.F_DUPFD_CLOEXEC, 0); err != nil {
			return err
		}
		in.pipe = os.NewFile(uintptr(number), in.URL)
		in.location.info, err = in.pipe.Stat()
	case info == nil:
	case info.IsDir():
		return syscall.EISDIR
	case info.Mode().IsRegular() && info.Size() == 0:
		return errors.New("the file is empty")
	case info.Mode()&fs.ModeNamedPipe != 0:
		in.pipe, err = os.OpenFile(in.location.path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	}
	if config.Pipe = in.pipe; in.pipe != nil && config.Options[protocolList] == "" {
		config.Options[protocolList] = "file,crypto,data" // what libav lets a playlist in a file name
	}
	return withoutPath(err)
}

// offeredOptions are for the formats that know them; others may leave them.
func (in *input) offeredOptions() av.Options {
	options := av.Options{}
	if in.FrameRate.Num != 0 {
		options["framerate"] = in.FrameRate.String()
	}
	if in.location.info != nil {
		options["pattern_type"] = "none" // a picture may have % or * in its name
	}
	if in.Loop && in.isSequence() {
		options["loop"] = "1"
	}
	return options
}

func (in *input) openDemuxer(ctx context.Context, config av.DemuxerConfig) error {
	result := make(chan error, 1)
	in.occupy(func() {
		result <- in.scope.Claim(func() (err error) {
			in.demuxer, err = av.OpenDemuxer(ctx, config)
			return err
		})
	})
	select {
	case err := <-result:
		<-in.idle
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (in *input) explainOpenError(err error) error {
	if size, found := av.RefusedSize(err); found {
		if tooLarge := in.job.Limits.CheckSize(size.Width, size.Height); tooLarge != nil {
			return tooLarge
		}
	}
	switch {
	case in.isConfinedBy(err):
		return confined("%w", err)
	case in.Format == "lavfi", errors.Is(err, av.ErrInvalid) && len(in.Options) > 0, errors.Is(err, syscall.ERANGE):
		return invalidJobError{err}
	case in.Format == "" && errors.Is(err, av.ErrInvalidData):
		return fmt.Errorf("it is damaged, unfinished or in no known format (%w)", err)
	}
	return err
}
