package mux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// peerTimeout is how long a write waits for a peer that takes nothing.
const peerTimeout = 15 * time.Second

// container puts packets into a file or a stream. Its methods may be called from any goroutine, once
// its streams have been described.
type container struct {
	config Config
	group  *Group
	format av.OutputFormat
	// isMP4 says that it is that format or a relative.
	isMP4  bool
	muxer  *av.Muxer
	target target
	// formatOptions and protocolOptions are what each has taken from the config.
	formatOptions, protocolOptions av.Options
	// headerHint is a remedy for a header that the format refuses.
	headerHint string
	// failed, unless it is nil, hears of a failure that no call is waiting for.
	failed func(error)
	// firstFlush returns the moment at which it was first called.
	firstFlush func() time.Time
	// giveUp keeps the muxer from waiting for a peer again, as RTMP would to take its leave.
	giveUp context.CancelCauseFunc
	// patience ends with giveUp.
	patience context.Context
	access   *gate.Access
	scope    av.Scope
	// application is zero unless that has a Writer or makes the files.
	application application
	// size is the muxer's, for other goroutines.
	size atomic.Int64

	mu                 sync.Mutex
	streams            []containerStream
	connected, started bool
	flusher            flusher
	recording          *recording
	// failure is final: a muxer that has failed or finished must not be called again.
	failure error
}

type containerStream struct {
	av.MuxStream
	kind    av.StreamKind
	lastDTS int64
	// end is when the last packet ends.
	end int64
	// unflushed counts the packets since the last flush, of which the first had unflushedDTS.
	unflushed, unflushedDTS int64
	// mayOverlap is false if the format would refuse a packet that starts before end.
	mayOverlap bool
	ending     ending
	// parameterSets is nil unless the packets are HEVC that must be rewritten.
	parameterSets *parameterSets
}

// newContainer looks at the file system and changes nothing. With no URL, it only holds descriptions.
func (g *Group) newContainer(config Config) (*container, error) {
	c := &container{config: config, group: g, firstFlush: sync.OnceValue(time.Now), formatOptions: av.Options{}, protocolOptions: av.Options{}}
	var found bool
	switch c.format, found = av.FindOutputFormat(config.Format, config.URL); {
	case !found && config.Format != "":
		return nil, stage.Invalid("there is no output format %q", config.Format)
	case !found:
		return nil, stage.Invalid("its name does not tell a format; end it in an extension such as .mp4, or %s", g.Say("set Format", "give -f before it"))
	}
	c.isMP4 = c.format.Takes("movflags") && c.format.Name() != "avif"
	if config.isForApplication() {
		c.target = applicationTarget(config)
	} else {
		c.target = newTarget(config.URL, !c.format.OpensFiles() || c.isOnePicture())
	}
	if err := cmp.Or(c.checkApplication(), c.checkSegmentsHaveNames()); err != nil {
		return nil, err
	}
	if scheme, _, isURL := strings.Cut(c.target.URL, "://"); isURL && !c.format.OpensFiles() && av.Protocol(c.target.URL) == "" {
		return nil, stage.Invalid("this build of FFmpeg has no protocol %q", scheme)
	}
	c.takeOptions()
	ctx := g.Life
	if c.isRecording() {
		ctx = context.WithoutCancel(ctx) // it is finished even when the job is called off
	}
	c.patience, c.giveUp = context.WithCancelCause(ctx)
	var err error
	if c.muxer, err = av.NewMuxer(c.patience, c.format, c.formatOptions); err != nil {
		c.giveUp(err)
		return nil, stage.Invalid("%w", err)
	}
	if c.uploadsFiles() {
		c.muxer.WatchUploads()
	}
	c.access = g.Gate.Access(c.patience, gate.Rights{Overwrite: config.Overwrite, Diversion: c.openApplication()})
	c.scope = g.Scope.WithAccess(c.access)
	return c, nil
}

// uploadsFiles is false where the user has asked libav to get over failures by itself.
func (c *container) uploadsFiles() bool {
	isOn := func(option string) bool {
		return c.takes(option) && !slices.Contains([]string{"0", "false"}, c.formatOptions[option])
	}
	return c.target.IsRemote() && c.format.OpensFiles() && c.format.Name() != "fifo" && !isOn("ignore_io_errors") && !isOn("http_persistent")
}

// wantsGlobalHeader looks through the format fifo, which stands in front of another.
func (c *container) wantsGlobalHeader() bool {
	if c.format.Name() != "fifo" {
		return c.format.WantsGlobalHeader()
	}
	format, found := av.FindOutputFormat(c.formatOptions["fifo_format"], c.config.URL)
	return found && format.WantsGlobalHeader()
}

// isOnePicture tells out.png from out%04d.png, and from a picture that is written again and again.
func (c *container) isOnePicture() bool {
	given := func(option string) bool { return c.config.Options[option] != "" }
	return c.format.Name() == "image2" && c.config.URL != "-" && !av.IsSequence(c.config.URL) &&
		!slices.ContainsFunc([]string{"update", "strftime", "frame_pts"}, given)
}

// isRecording reports whether the container is a file that is written in place.
func (c *container) isRecording() bool { return c.config.Live && c.target.staged && !c.isOnePicture() }

func (c *container) takeOptions() {
	if c.target.IsRemote() {
		c.protocolOptions["rw_timeout"] = fmt.Sprint(peerTimeout.Microseconds())
	}
	if c.format.Name() == "yuv4mpegpipe" {
		c.formatOptions["strict"] = "unofficial" // for more than 8 bits, which the encoders that read Y4M all take
	}
	for name, value := range c.config.Options {
		switch {
		case c.config.URL == "":
		case c.format.Takes(name):
			c.formatOptions[name] = value
		case !c.format.OpensFiles() && !c.config.isForApplication() && av.ProtocolTakes(c.target.URL, name):
			c.protocolOptions[name] = value
		}
	}
	if c.isOnePicture() {
		c.formatOptions["update"] = "1" // so that the name is not read as a pattern
	}
}

func (c *container) takes(option string) bool {
	_, ofFormat := c.formatOptions[option]
	_, ofProtocol := c.protocolOptions[option]
	return ofFormat || ofProtocol
}

func (c *container) checkTakes(options []string) error {
	for _, name := range options {
		if !c.takes(name) {
			return stage.Invalid("neither the format %s nor the protocol takes %s", c.format.Name(), c.group.Option(name))
		}
	}
	return nil
}

func (c *container) addStream(kind av.StreamKind) (av.MuxStream, error) {
	stream, err := c.muxer.AddStream(kind)
	if err == nil {
		c.streams = append(c.streams, containerStream{MuxStream: stream, kind: kind, lastDTS: av.NoTimestamp, mayOverlap: true})
	}
	return stream, err
}

func (c *container) locked(action func() error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.failure == nil {
		// The gate knows the true cause, and also of the failures that a muxer passes over.
		err := c.scope.Claim(action)
		if err = cmp.Or(c.application.caller.Err(), c.access.Err(), err); err != nil {
			c.failure = c.explain(err)
			c.scope.Run(c.cutBack)
		}
	}
	return c.failure
}

// begin makes sure that the target can be written.
func (c *container) begin() error {
	return c.locked(func() error {
		switch t := c.target; {
		case c.config.Writer != nil:
			return c.connect()
		case t.staged:
			return c.access.Reserve(t.Path)
		case t.Path == "" || c.format.Name() == "null" || t.Info == nil && strings.Contains(filepath.Dir(t.Path), "%"):
			return nil
		case t.Info == nil:
			return c.access.Admit(filepath.Clean(t.Path))
		case t.Info.IsDir() && !c.format.OpensFiles():
			return syscall.EISDIR
		case t.Info.Mode().IsRegular() && !gate.IsBorrowed(t.Path):
			return c.access.Admit(t.Path) // a playlist is written only after its first segment
		}
		return nil
	})
}

func (c *container) connect() error {
	if c.connected {
		return nil
	}
	c.connected = true
	if c.group.Trial {
		return c.muxer.Open(os.DevNull, nil)
	}
	if c.config.isForApplication() && !c.format.OpensFiles() {
		return c.connectApplication()
	}
	if c.target.descriptor == noDescriptor || c.format.OpensFiles() {
		return c.muxer.Open(c.target.URL, c.protocolOptions)
	}
	file, err := c.access.Borrow(c.config.URL, c.target.descriptor)
	if err != nil {
		return err
	}
	return c.muxer.OpenOn(c.target.URL, file)
}

// start writes the header.
func (c *container) start() error {
	if c.group.Trial && c.format.OpensFiles() {
		return c.trySegments()
	}
	return c.locked(func() error {
		for i := range c.streams {
			c.tagHEVC(&c.streams[i])
		}
		err := c.checkSegmentsHaveNames() // again, now that the streams are known
		if err == nil {
			err = c.connect()
		}
		if err == nil {
			err = c.limitTimescale()
		}
		if err == nil {
			err = c.writeHeader()
		}
		if errors.Is(err, av.ErrInvalid) && av.NeedsSeeking(err) {
			return c.explainSeeking(err)
		}
		if errors.Is(err, av.ErrInvalid) {
			return stage.Invalid("%w%s", err, c.headerHint)
		}
		if c.started = err == nil; !c.started {
			return err
		}
		return c.group.describe(c)
	})
}

func (c *container) explainSeeking(err error) error {
	if !c.isMP4 {
		return endpoint.NeedsSeeking("it cannot seek, which the format %s needs (%w)", c.format.Name(), err)
	}
	remedy := "write to a file"
	if c.config.isForApplication() {
		remedy = "give a writer that can seek"
	}
	return endpoint.NeedsSeeking("it cannot seek, which a plain MP4 needs for its index (%w); %s, or make a fragmented MP4 with %s", err, remedy,
		c.group.Say(`the option "movflags" set to "frag_keyframe+delay_moov"`, "-movflags frag_keyframe+delay_moov"))
}

// limitTimescale keeps the microseconds of a capture out of QuickTime, whose 32 bits they would soon fill.
func (c *container) limitTimescale() error {
	const option, finest, usual = "video_track_timescale", 100_000, "90000"
	isTooFine := func(s containerStream) bool { return s.kind == av.VideoStream && s.TimeBase().Den > finest }
	if c.format.Name() != "mov" || c.takes(option) || !slices.ContainsFunc(c.streams, isTooFine) {
		return nil
	}
	return c.muxer.SetOptions(av.Options{option: usual})
}

// write empties a borrowed packet into the container.
func (c *container) write(p Packet) error {
	return c.locked(func() error {
		defer c.noteSize()
		stream := &c.streams[p.Stream.Index()]
		p.Data.SetTimes(p.Data.Times().Rescale(p.TimeBase, stream.TimeBase()))
		if stream.kind == av.VideoStream {
			return c.writeVideo(stream, p.Data)
		}
		return c.writeNow(stream, p.Data)
	})
}

func (c *container) noteSize() { c.size.Store(c.muxer.Size()) }

func (c *container) writeNow(stream *containerStream, packet av.Packet) error {
	if c.config.Live {
		return c.writeLive(stream, packet, packet.Times())
	}
	packet.SetTimes(stream.order(packet.Times()))
	return c.muxer.Write(stream.MuxStream, packet)
}

// order moves a packet behind the one before. Rounding to a coarser time base can make two equal, which
// muxers refuse, except of subtitles and data.
func (s *containerStream) order(times av.Times) av.Times {
	if times.DTS == av.NoTimestamp {
		return times
	}
	if times.DTS = max(times.DTS, s.lastDTS); s.kind == av.VideoStream || s.kind == av.AudioStream {
		times.DTS = max(times.DTS, s.lastDTS+1)
	}
	if !s.mayOverlap {
		times.DTS, s.mayOverlap = max(times.DTS, s.end), true
	}
	if times.PTS != av.NoTimestamp {
		times.PTS = max(times.PTS, times.DTS)
	}
	s.lastDTS, s.end = times.DTS, times.DTS+times.Duration
	return times
}

// finish writes the trailer. A staged file must then be committed.
func (c *container) finish() error {
	err := c.locked(func() error {
		for i := range c.streams {
			if err := c.endVideo(&c.streams[i]); err != nil {
				return err
			}
		}
		if c.config.Live && c.flusher.timer != nil {
			if err := c.flush(); err != nil {
				return err
			}
		}
		if err := c.muxer.Finish(); err != nil {
			return err
		}
		c.noteSize()
		return c.recording.sync()
	})
	c.stop()
	return err
}

// stop makes sure that the muxer is not called again.
func (c *container) stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flusher.cancel()
	if c.failure == nil {
		c.failure = stage.ErrClosed
	}
	c.abandonFiles()
}

func (c *container) close() {
	c.giveUp(stage.ErrClosed)
	c.stop()
	for _, stream := range c.streams {
		stream.ending.held.Free()
	}
	c.scope.Run(c.muxer.Close)
	c.scope.Close()
	c.recording.close()
}

func (c *container) match(specifier string) ([]int, error) {
	indices, err := c.muxer.Match(specifier)
	if err != nil {
		return nil, stage.Invalid("%w", err)
	}
	return indices, nil
}

func (c *container) explain(err error) error {
	errno, _ := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, errBlocked), errors.Is(context.Cause(c.patience), errBlocked):
		return errBlocked
	case (errors.Is(err, av.ErrExit) || errors.Is(err, context.Cause(c.patience))) && c.patience.Err() != nil:
		return context.Cause(c.patience)
	case c.application.caller.Err() != nil:
		return err
	case errno == syscall.EPIPE && !c.target.IsRemote():
		return fmt.Errorf("its reader has closed it (%w)", errno)
	case c.started && !c.uploadsFiles() && c.target.IsRemote() && slices.Contains(lostPeerErrors, errno):
		return fmt.Errorf("the connection is lost (%w)", errno)
	case errors.As(err, new(*gate.Error)):
		return c.explainRefusal(err)
	case errno == syscall.ENOSPC || errno == syscall.EDQUOT || errno == syscall.EFBIG:
		return errno // libav may have logged what it made of that
	}
	return err
}

var lostPeerErrors = []syscall.Errno{syscall.EPIPE, syscall.ECONNRESET, syscall.ECONNREFUSED, syscall.ETIMEDOUT, syscall.EIO}

// explainRefusal names the file only if it is not the target itself.
func (c *container) explainRefusal(err error) error {
	named, _ := errors.AsType[*endpoint.WriteError](endpoint.GateFailure(err))
	if c.target.descriptor != noDescriptor || named.Name == c.target.Path {
		return named.Err
	}
	return named
}
