package mux

import (
	"context"
	"fmt"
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
	// Live writes packets as they come. Group.Open decides that, with the help of Snapshot, which says that only one
	// picture will come, and of SoundCodecs, where "" is the format's own.
	Live, Snapshot bool
	SoundCodecs    []string
	// CutsCopy says that copied video may end among pictures that are stored out of order, and so with a gap that
	// is no picture's duration.
	CutsCopy bool
	// Tap, unless it is nil, borrows each packet in a form that can be decoded from any keyframe.
	Tap func(streams []*av.Parameters, p Packet) error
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

	packets, bytes atomic.Int64
	overdue        chan struct{}
	// container holds the descriptions of the streams. Outside a tee it is also the one destination, unless
	// the output has no URL.
	container    *container
	destinations []*destination
	tap          tap
	// tags has those that the user has chosen, by the index of the stream.
	tags map[int]av.Tag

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
		container: c, tap: tap{receive: config.Tap}, tags: map[int]av.Tag{}, overdue: make(chan struct{}),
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

// NeedsEveryFrame reports whether a missing frame would shorten the video. AVI has empty frames for that.
func (w *Writer) NeedsEveryFrame() bool { return w.CountsFrames() && w.Format.Name() != "avi" }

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

// SetTag overrules the format's choice for a stream.
func (w *Writer) SetTag(stream av.MuxStream, tag av.Tag) { w.tags[stream.Index()] = tag }

// Match returns the indices of the streams that a specifier selects.
func (w *Writer) Match(specifier string) ([]int, error) { return w.container.match(specifier) }

// MatchesLoneStream reports whether a specifier selects a stream that has no others beside it, and no tags.
func MatchesLoneStream(kind av.StreamKind, specifier string) (bool, error) {
	format, _ := av.FindOutputFormat("null", "")
	muxer, err := av.NewMuxer(context.Background(), format, nil)
	if err != nil {
		return false, err
	}
	defer muxer.Close()
	if _, err := muxer.AddStream(kind); err != nil {
		return false, err
	}
	indices, err := muxer.Match(specifier)
	return len(indices) > 0, err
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
		if d.config.Live && d.target.Path != "" && slices.Contains([]string{"hls", "dash", "segment", "stream_segment,ssegment"}, name) {
			d.group.WarnOfLoss(w.Name, "the format "+name+" saves a whole segment at a time")
		}
	}
}

// Bytes counts those of all packets.
func (w *Writer) Bytes() int64 { return w.bytes.Load() }

// IsEmpty reports whether there has been no packet.
func (w *Writer) IsEmpty() bool { return w.packets.Load() == 0 }

// Overdue implements schedule.Muxer.
func (w *Writer) Overdue() <-chan struct{} { return w.overdue }

// IsLost implements schedule.Muxer.
func (w *Writer) IsLost() bool {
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
	for i, p := range w.held {
		if err := w.pass(p); err != nil {
			w.held = w.held[i+1:]
			return err
		}
	}
	w.held = w.held[:0]
	return nil
}

func (w *Writer) start() error {
	w.started = true
	if err := w.tap.start(w.container.streams); err != nil {
		return err
	}
	for index, stream := range w.container.streams {
		if tag, given := w.tags[index]; given || getsNewTag(stream.MuxStream) {
			stream.SetTag(tag)
		}
	}
	return each(w.destinations, func(d *destination) error { return d.start(w.container) })
}

// pass takes over a packet, which the last destination gets itself.
func (w *Writer) pass(p Packet) error {
	err := w.tap.pass(p)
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
	if w.IsEmpty() && slices.ContainsFunc(w.destinations, func(d *destination) bool { return d.target.staged }) {
		return fmt.Errorf("no frames reached it; check %s and the filters", w.container.group.Say("Start, Duration", "-ss, -t"))
	}
	return w.Locked(func() error {
		if err := w.release(); err != nil {
			return err
		}
		return each(w.destinations, (*destination).finish)
	})
}

func (w *Writer) close() {
	if w.patience != nil {
		w.patience.Stop()
	}
	for _, held := range w.held {
		held.Data.Free()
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
