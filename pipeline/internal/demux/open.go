package demux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/secret"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// open returns the options that were only offered to the format.
func (in *Demuxer) open(ctx context.Context) (offered av.Options, err error) {
	if in.isRawVideo() && in.Options["video_size"] == "" {
		return nil, stage.Invalid("raw video does not describe itself; %s", in.Say(
			`set Format to "rawvideo", with the options "video_size" and "pixel_format"`, "give -f rawvideo, -s WIDTHxHEIGHT and -pix_fmt before -i"))
	}
	config := av.DemuxerConfig{URL: in.URL, CheckSize: in.Limits.CheckSize, MaxPixels: in.Limits.FramePixels}
	if in.Format != "" {
		var found bool
		if config.Format, found = av.FindInputFormat(in.Format); !found {
			return nil, stage.Invalid("there is no input format %q", in.Format)
		}
	}
	in.findLocation(&config)
	if config.Format.IsDevice() || slices.Contains([]string{"image2pipe", "rawvideo"}, in.Format) {
		config.Video, config.Audio = in.Video, in.Audio
	}
	offered = in.offeredOptions(config.Format)
	config.Options = maps.Clone(offered)
	for name, value := range in.Options {
		if !strings.Contains(name, ":") {
			config.Options[name] = value
			delete(offered, name)
		}
	}
	if err := in.confine(&config); err != nil {
		return nil, err
	}
	if err := in.openPipe(&config); err != nil {
		return nil, err
	}
	if err := in.openReader(ctx, &config); err != nil {
		return nil, err
	}
	if err := in.checkSupported(); err != nil {
		return nil, err
	}
	if err := in.bufferList(ctx, &config); err != nil {
		return nil, err
	}
	in.setTimeout(&config)
	if err := in.openDemuxer(ctx, config); err != nil {
		return nil, in.explainOpenError(err)
	}
	return offered, nil
}

func (in *Demuxer) findLocation(config *av.DemuxerConfig) {
	_, isDescriptor := endpoint.Descriptor(in.URL)
	switch {
	case in.Reader != nil:
		in.location.URL = "reader" // HLS needs some name, to resolve others against
	case isDescriptor:
		in.location.URL = "pipe:"
	case !config.Format.IsDevice() || in.Format == "image2":
		in.location = endpoint.Locate(in.URL)
	case in.Format != "lavfi" && !config.Format.Captures():
		in.location.URL = in.URL // such as RTSP, which is a format and no protocol
	default:
		return
	}
	config.URL = in.location.URL
}

// openPipe takes over the reading of a pipe, in which libav cannot be interrupted.
func (in *Demuxer) openPipe(config *av.DemuxerConfig) (err error) {
	number, isDescriptor := endpoint.Descriptor(in.URL)
	switch info := in.location.Info; {
	case isDescriptor:
		if number, err = unix.FcntlInt(uintptr(number), unix.F_DUPFD_CLOEXEC, 0); err != nil {
			return err
		}
		in.pipe = os.NewFile(uintptr(number), in.URL)
		in.location.Info, err = in.pipe.Stat()
	case info == nil:
	case info.IsDir():
		return syscall.EISDIR
	case info.Mode().IsRegular() && info.Size() == 0:
		return errors.New("the file is empty")
	case info.Mode()&fs.ModeNamedPipe != 0:
		in.pipe, err = os.OpenFile(in.location.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	}
	if config.Pipe = in.pipe; in.pipe != nil && config.Options[protocolList] == "" {
		config.Options[protocolList] = "file,crypto,data" // what libav lets a playlist in a file name
	}
	return endpoint.WithoutPath(err)
}

// offeredOptions are for the formats that know them; others may leave them.
func (in *Demuxer) offeredOptions(format av.InputFormat) av.Options {
	options := av.Options{}
	switch count := strconv.Itoa(in.Channels); {
	case in.Channels == 0:
	case format.Takes("channels") && !format.Takes("ch_layout"):
		options["channels"] = count
	default:
		options["ch_layout"] = count + "c"
	}
	if in.FrameRate.Num != 0 {
		options["framerate"] = in.FrameRate.String()
	}
	if in.location.Info != nil {
		options["pattern_type"] = "none" // a picture may have % or * in its name
	}
	if in.Loop && in.isSequence() {
		options["loop"] = "1"
	}
	return options
}

func (in *Demuxer) openDemuxer(ctx context.Context, config av.DemuxerConfig) error {
	result := make(chan error, 1)
	in.occupy(func() {
		result <- in.Scope.Claim(func() (err error) {
			in.demuxer, err = av.OpenDemuxer(ctx, config)
			return cmp.Or(in.checkScreen(), err)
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

func (in *Demuxer) explainOpenError(err error) error {
	if size, found := av.RefusedSize(err); found {
		if tooLarge := in.Limits.CheckSize(size.Width, size.Height); tooLarge != nil {
			return tooLarge
		}
	}
	switch {
	case in.ReaderErr() != nil:
		return err
	case errors.Is(err, av.ErrIndexAtEnd):
		return in.explainIndexAtEnd(err)
	case av.IsNotOnWhitelist(err) && (in.Confinement != nil || in.Reader != nil):
		return in.explainRefusal(err)
	case in.Format == "lavfi", errors.Is(err, av.ErrInvalid) && len(in.Options) > 0, errors.Is(err, syscall.ERANGE):
		return stage.Invalid("%w", err)
	case in.Format == "" && errors.Is(err, av.ErrInvalidData):
		return fmt.Errorf("it is damaged, unfinished or in no known format (%w)", err)
	}
	return err
}

// defaultTimeout is twice the longest usual segment of a live playlist.
const defaultTimeout = 20 * time.Second

// setTimeout applies to the network only: a pipe or a device may rightly be silent for hours.
func (in *Demuxer) setTimeout(config *av.DemuxerConfig) {
	mayNameServers := config.Pipe == nil && config.Reader == nil && config.Options[protocolList] != "" && !config.Format.IsDevice()
	if !in.location.IsRemote() && !mayNameServers {
		return
	}
	_, query, _ := strings.Cut(in.URL, "?")
	inURL, _ := url.ParseQuery(query) // what is malformed is left out, and for the protocol to judge
	given := func(name string) bool { return config.Options[name] != "" || inURL.Has(name) && !in.isHTTP() }
	setting := func(name string) string { return cmp.Or(config.Options[name], inURL.Get(name)) }

	config.Timeout = in.Timeout
	config.Listens = given("listen") && setting("listen") != "0" || given("rtmp_listen") ||
		setting("mode") == "listener" || strings.Contains(setting("rtsp_flags"), "listen")
	switch microseconds, err := strconv.ParseInt(config.Options["rw_timeout"], 10, 48); {
	case in.Timeout != 0:
	case err == nil:
		// Formats retry or swallow libav's own, and so wait several times as long.
		config.Timeout = time.Duration(microseconds) * time.Microsecond
		delete(config.Options, "rw_timeout")
	case !given("timeout") && !given("rw_timeout"):
		config.Timeout = defaultTimeout
	}
}

// isHTTP reports whether the URL's query is for the server, and not for the protocol.
func (in *Demuxer) isHTTP() bool { return strings.HasPrefix(av.Protocol(in.location.URL), "http") }

// FilterInputs holds what filters such as movie read to the rules for an input. ctx ends their waits.
func FilterInputs(ctx context.Context, env stage.Env, fail func(error)) av.FilterInputs {
	timeout := func(url string) time.Duration {
		if endpoint.IsDownload(av.Protocol(url)) {
			return defaultTimeout
		}
		return 0
	}
	ended := func(url string, damage int, failure error) {
		if failure == nil && env.FailOnDamage {
			failure = stage.ErrDamaged
		}
		if failure != nil {
			fail(fmt.Errorf("cannot read %s: %w", secret.URL(url), failure))
		} else {
			env.Warnf("%s is damaged or cut off; errors in reading: %d", secret.URL(url), damage)
		}
	}
	return av.FilterInputs{Context: ctx, Timeout: timeout, Ended: ended}
}
