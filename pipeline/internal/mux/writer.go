package mux

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofilter/gofilter/internal/av"
)

// holdTimeout is how long the packets of a live job wait for another stream's first frame.
const holdTimeout = time.Second

// applicationFormat lends its default codecs and its global headers to an output with no URL.
const applicationFormat = "mp4"

// Config says where and how to write. With neither a URL nor a Format, the packets go only to the Tap.
type Config struct {
	URL, Format string
	Options     av.Options
	Overwrite   bool
	// Writer, unless it is nil, gets the bytes, and URL is only what messages call it. Create gets the files that URL
	// names, and Remove hears of those that the format deletes.
	Writer io.Writer
	Create func(name string) (io.WriteCloser, error)
	Remove func(name string) error
	// Live writes packets as they come. Group.Open decides that, with the help of Snapshot, which says that only one
	// picture will come, and of SoundCodecs, where "" is the format's own.
	Live, Snapshot bool
	SoundCodecs    []string
	// CutsCopy says that copied video may end among pictures that are stored out of order, and so with a gap that
	// is no picture's duration.
	CutsCopy bool
	// MaxBytes, unless it is zero, is the size from which no packet is taken.
	MaxBytes int64
	// Tap, unless it is nil, borrows each packet in a form that can be decoded from any keyframe.
	Tap func(streams []*av.Parameters, p Packet) error

	// index is the output's place in its job.
	index int
}

// Packet is one of libav's with its stream, and the time base that it counts in.
type Packet struct {
	Stream   av.MuxStream
	Data     av.Packet
	TimeBase av.Rational
}

// Writer lets the tracks of an output share its destinations and its Tap. A header describes every stream, and an
// encoder is final only at its first frame, so packets are held until all are described.
type Writer struct {
	Name   string
	Format av.OutputFormat
	// Live says that it is written as it is made, and Recording that it is then a file, or has one in its tee.
	Live, Recording bool
	// OnePicture says that it is a file for one, and Fragmented that it is a live MP4 or a relative.
	GlobalHeader, OnePicture, Fragmented bool
	// Origin, unless it is nil, returns the time that becomes zero in the destinations. The Tap keeps the times as they are.
	Origin func() time.Duration

	packets, bytes atomic.Int64
	overdue        chan struct{}
	retired, tried atomic.Bool
	// container holds the descriptions of the streams. Outside a tee it is also the one destination, unless
	// the output has no URL.
	container    *container
	destinations []*destination
	tap          tap
	limit        sizeLimit
	// finishes is by the index of the stream.
	finishes map[int]*finish

	mu sync.Mutex
	// undescribed counts the streams that the packets are held for, and awaited the additions to the header.
	undescribed, awaited int
	held                 []Packet
	patience             *time.Timer
	started              bool
	// failure is final: nothing is passed on after it.
	failure error
}

// Open adds an output. It looks at the file system and changes nothing.
func (g *Group) Open(config Config) (w *Writer, err error) {
	config.index = len(g.writers)
	if config.Live, err = g.writesLive(config); err != nil {
		return nil, err
	}
	tapOnly := config.URL == "" && config.Format == ""
	if tapOnly {
		config.Format = applicationFormat
	}
	c, err := g.newContainer(config)
	if err != nil {
		return nil, err
	}
	w = &Writer{
		Name: Name(config.Format, config.URL), Format: c.format, Live: config.Live, OnePicture: c.isOnePicture(), Fragmented: c.isFragmented(),
		container: c, tap: tap{receive: config.Tap}, finishes: map[int]*finish{}, overdue: make(chan struct{}),
	}
	g.writers = append(g.writers, w)
	if config.Format == teeFormat {
		err = g.openBranches(w)
	} else if !tapOnly {
		g.addDestination(w, &destination{container: c})
	}
	w.Recording = slices.ContainsFunc(w.destinations, (*destination).isRecording)
	w.GlobalHeader = config.Tap != nil || w.Format.WantsGlobalHeader() || slices.ContainsFunc(w.destinations, (*destination).wantsGlobalHeader)
	return w, err
}

func (g *Group) addDestination(w *Writer, d *destination) {
	d.failed = func(err error) { _ = d.fail(err) } // which reports it
	w.destinations, g.destinations = append(w.destinations, d), append(g.destinations, d)
}

// CountsFrames reports whether the format has no timestamps but the numbers of its frames.
func (w *Writer) CountsFrames() bool {
	name := w.Format.Name()
	return slices.Contains([]string{"avi", "yuv4mpegpipe", "dv", "gxf", "swf"}, name) || strings.HasPrefix(name, "mxf")
}

// ShowsTicks reports whether users see the timestamps as numbers, and so expect FFmpeg's, which count frames.
func (w *Writer) ShowsTicks() bool {
	name := w.Format.Name()
	return name == "image2" && w.Takes("frame_pts") || slices.Contains([]string{"framecrc", "framemd5", "framehash"}, name)
}

// NeedsEveryFrame reports whether a missing frame would shorten the video. AVI has empty frames for that.
func (w *Writer) NeedsEveryFrame() bool { return w.CountsFrames() && w.Format.Name() != "avi" }

// IsOnDisk reports whether all that it writes goes to files, and so can be written again.
func (w *Writer) IsOnDisk() bool {
	return w.tap.receive == nil && !slices.ContainsFunc(w.destinations, func(d *destination) bool { return !d.target.isOnDisk() || d.config.isForApplication() })
}

// Takes reports whether the format or the protocol has taken one of the Options.
func (w *Writer) Takes(option string) bool { return w.container.takes(option) }

// AddStream adds one, which must be described once.
func (w *Writer) AddStream(kind av.StreamKind) (av.MuxStream, error) {
	w.undescribed++
	return w.container.addStream(kind)
}

// Await holds the packets until the result has been called, with a function that adds to the header. A live
// output that is Overdue goes on without it.
func (w *Writer) Await() (amend func(fill func() error) error) {
	w.awaited++
	return func(fill func() error) error {
		return w.Locked(func() error {
			if w.awaited--; w.started {
				return nil
			}
			return w.fillAndRelease(fill)
		})
	}
}

// Streams returns those that have been added.
func (w *Writer) Streams() (streams []av.MuxStream) {
	for _, s := range w.container.streams {
		streams = append(streams, s.MuxStream)
	}
	return streams
}

// Match returns the indices of the streams that a specifier selects.
func (w *Writer) Match(specifier string) ([]int, error) { return w.container.match(specifier) }

// MatchesLast reports whether a specifier selects the last of some streams, of which only the kinds are known.
func MatchesLast(kinds []av.StreamKind, specifier string) (bool, error) {
	format, _ := av.FindOutputFormat("null", "")
	muxer, err := av.NewMuxer(context.Background(), format, nil)
	if err != nil {
		return false, err
	}
	defer muxer.Close()
	for _, kind := range kinds {
		if _, err := muxer.AddStream(kind); err != nil {
			return false, err
		}
	}
	indices, err := muxer.Match(specifier)
	return slices.Contains(indices, len(kinds)-1), err
}

// SetHeaderHint sets a remedy for a header that the format refuses.
func (w *Writer) SetHeaderHint(hint string) { w.container.headerHint = hint }

// DescribeFiles calls a function that sets the metadata of each.
func (w *Writer) DescribeFiles(describe func(*av.Muxer) error) error {
	return each(w.destinations, func(d *destination) error { return describe(d.muxer) })
}

// GoLive lets the output replace files as it goes.
func (w *Writer) GoLive() {
	for _, d := range w.destinations {
		d.access.GoLive()
	}
}

// Announce warns of live files that a crash would cost more than stage.MaxLoss.
func (w *Writer) Announce() {
	for _, d := range w.destinations {
		name := d.format.Name()
		if d.config.Live && d.target.Path != "" && slices.Contains([]string{"hls", "dash", "segment", streamSegment}, name) {
			d.group.WarnOfLoss(w.Name, "the format "+name+" saves a whole segment at a time")
		}
	}
}

// Bytes counts those of all packets.
func (w *Writer) Bytes() int64 { return w.bytes.Load() }

// FileBytes adds those of the container, if it is one file or stream.
func (w *Writer) FileBytes() int64 { return cmp.Or(w.container.size.Load(), w.Bytes()) }

// IsEmpty reports whether there has been no packet.
func (w *Writer) IsEmpty() bool { return w.packets.Load() == 0 }

// Overdue implements schedule.Muxer.
func (w *Writer) Overdue() <-chan struct{} { return w.overdue }

// TakesNoMore implements schedule.Muxer.
func (w *Writer) TakesNoMore() bool { return w.limit.isFull.Load() || w.isLost() || w.tried.Load() }

func (w *Writer) isLost() bool {
	return w.tap.receive == nil && len(w.destinations) > 0 && !slices.ContainsFunc(w.destinations, func(d *destination) bool { return !d.isLost() })
}

// Locked runs one action of the output at a time, and none after one has failed.
func (w *Writer) Locked(action func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure == nil {
		w.failure = action()
	}
	return w.failure
}

// Describe implements schedule.Muxer.
func (w *Writer) Describe(fill func() error) error {
	return w.Locked(func() error {
		w.undescribed--
		return w.fillAndRelease(fill)
	})
}

func (w *Writer) fillAndRelease(fill func() error) error {
	if err := fill(); err != nil || len(w.held) == 0 {
		return err
	}
	return w.release()
}

func (w *Writer) isOverdue() bool {
	select {
	case <-w.overdue:
		return true
	default:
		return false
	}
}

// Write implements schedule.Muxer.
func (w *Writer) Write(stream av.MuxStream, packet av.Packet, timeBase av.Rational) error {
	w.packets.Add(1)
	w.bytes.Add(int64(packet.Size()))
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.held = append(w.held, Packet{stream, packet, timeBase}); w.failure == nil {
		w.failure = w.release()
	}
	return w.failure
}

// release passes on the packets that are held, if it can.
func (w *Writer) release() error {
	if w.undescribed > 0 || w.awaited > 0 && !w.isOverdue() {
		if w.Live && w.patience == nil {
			w.patience = time.AfterFunc(holdTimeout, func() { close(w.overdue) })
		}
		return nil
	}
	if !w.started {
		if err := w.start(); err != nil {
			return err
		}
	}
	if w.container.group.Trial {
		w.tried.Store(true)
		return nil // close frees them
	}
	for i, p := range w.held {
		if err := w.filter(p); err != nil {
			w.held = w.held[i+1:]
			return err
		}
	}
	w.held = w.held[:0]
	return nil
}

func (w *Writer) start() error {
	w.started = true
	if err := w.finishStreams(); err != nil {
		return err
	}
	return each(w.destinations, func(d *destination) error { return d.start(w.container) })
}

// pass takes over a packet, which the last destination gets itself.
func (w *Writer) pass(p Packet) error {
	err := w.tap.pass(p)
	w.moveToOrigin(p)
	for i, d := range w.destinations {
		if err != nil {
			break
		}
		if i == len(w.destinations)-1 {
			return d.write(p)
		}
		err = d.write(Packet{p.Stream, p.Data.Clone(), p.TimeBase})
	}
	p.Data.Free()
	return err
}

// Finish writes the trailers, or has the spools do so.
func (w *Writer) Finish() error {
	needsFrames := slices.ContainsFunc(w.container.streams, func(s containerStream) bool { return s.kind != av.SubtitleStream })
	if w.IsEmpty() && needsFrames && slices.ContainsFunc(w.destinations, func(d *destination) bool { return d.target.staged }) {
		return fmt.Errorf("no frames reached it; check %s and the filters", w.container.group.Say("Start, Duration", "-ss, -t"))
	}
	return w.Locked(func() error {
		if err := w.release(); err != nil {
			return err
		}
		if err := w.drain(); err != nil {
			return err
		}
		return each(w.destinations, (*destination).finish)
	})
}

func (w *Writer) close() {
	if w.patience != nil {
		w.patience.Stop()
	}
	for _, held := range slices.Concat(w.held, w.limit.waiting) {
		held.Data.Free()
	}
	for _, f := range w.finishes {
		f.filter.Close()
	}
	for _, filter := range w.tap.filters {
		filter.Close()
	}
	for _, d := range w.destinations {
		d.close()
	}
	if !slices.ContainsFunc(w.destinations, func(d *destination) bool { return d.container == w.container }) {
		w.container.close()
	}
}
