// Package pipewire captures a compositor's screen cast into frames, and tells when there is nothing new to capture.
package pipewire

// #cgo pkg-config: libpipewire-0.3
// #cgo CFLAGS: -Wall
// #include "consumer.h"
import "C"

import (
	"context"
	"fmt"
	"image"
	"os"
	"runtime"
	"runtime/cgo"
	"slices"
	"sync"

	"github.com/gofilter/gofilter/frame"
)

// Config says what to capture.
type Config struct {
	// Remote is a connection to PipeWire, which stays the caller's, and Node is the stream there.
	Remote *os.File
	Node   uint32
	// MaxRate is the most pictures a second that the producer should send.
	MaxRate int
	// Region is a part of the picture, or empty for all of it.
	Region image.Rectangle
	// Cursor draws the mouse cursor, if that comes as metadata.
	Cursor bool
	// NoDamage takes every picture for a change.
	NoDamage bool
}

// Stream holds on to the producer's latest buffer, and copies it only when it is asked to. One goroutine uses it
// at a time, but any may call End.
type Stream struct {
	config     Config
	handle     cgo.Handle
	consumer   *C.Consumer
	wake, done chan struct{}
	// spare has the memory of frames that have been released.
	spare chan []byte
	// buffers belongs to PipeWire's thread.
	buffers map[*C.struct_pw_buffer]*buffer

	mu sync.Mutex
	// picture lies in the buffer that is held, or in a copy if none is. area is the part of it to capture.
	held    *C.struct_pw_buffer
	picture picture
	area    image.Rectangle
	cursor  cursor
	// fresh says that the picture has not been captured, and damaged that it is known to differ from the last that was.
	fresh, damaged bool
	// reportsDamage is set once the producer has. Until then, an empty list means nothing.
	reportsDamage bool
	failure       error
}

var initialise = sync.OnceFunc(func() { C.pw_init(nil, nil) })

// Open connects to a stream. The caller calls Await before anything but End, and closes the Stream.
func Open(config Config) (*Stream, error) {
	const framesInUse = 8
	initialise()
	s := &Stream{
		config: config, wake: make(chan struct{}, 1), done: make(chan struct{}), spare: make(chan []byte, framesInUse),
		buffers: map[*C.struct_pw_buffer]*buffer{},
	}
	s.handle = cgo.NewHandle(s)
	var formats []C.uint32_t
	for _, l := range layouts {
		formats = append(formats, C.uint32_t(l.id))
	}
	consumer, err := C.consumer_open(C.ConsumerConfig{
		remote: C.int(config.Remote.Fd()), node: C.uint32_t(config.Node), max_rate: C.uint32_t(config.MaxRate), owner: C.uintptr_t(s.handle),
	}, &formats[0], C.uint32_t(len(formats)))
	runtime.KeepAlive(config.Remote)
	if s.consumer = consumer; consumer == nil {
		s.handle.Delete()
		return nil, fmt.Errorf("cannot connect to PipeWire: %w", err)
	}
	return s, nil
}

// Await returns when the first picture has come.
func (s *Stream) Await(ctx context.Context) error {
	for {
		if arrived, err := s.checkFirst(); arrived || err != nil {
			return err
		}
		select {
		case <-s.wake:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (s *Stream) checkFirst() (arrived bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	whole, region := image.Rectangle{Max: s.picture.upright(s.picture.visible)}, s.config.Region
	if !whole.Empty() && !region.In(whole) {
		return true, fmt.Errorf("the region reaches outside its %dx%d pixels", whole.Dx(), whole.Dy())
	}
	return !whole.Empty(), s.failure
}

// show replaces the picture, with mu held.
func (s *Stream) show(next picture, damage []image.Rectangle) {
	area := next.locate(s.config.Region)
	reshaped := area != s.area || next.layout != s.picture.layout || next.orientation != s.picture.orientation
	s.reportsDamage = s.reportsDamage || len(damage) > 0
	s.damaged = s.damaged || reshaped || s.config.NoDamage || !s.reportsDamage || slices.ContainsFunc(damage, area.Overlaps)
	s.picture, s.area, s.fresh = next, area, true
	if size := next.upright(next.visible); area.Empty() {
		s.end(fmt.Errorf("it has shrunk to %dx%d, which leaves nothing of the region", size.X, size.Y))
	}
}

// End makes the Stream fail with a cause, unless it has failed already.
func (s *Stream) End(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.end(cause)
}

func (s *Stream) end(cause error) {
	if s.failure == nil {
		s.failure = cause
		close(s.done)
	}
	s.rouse()
}

// Done is closed when the stream has ended.
func (s *Stream) Done() <-chan struct{} { return s.done }

// Err is nil until Done is closed.
func (s *Stream) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failure
}

func (s *Stream) rouse() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *Stream) isStale() bool { return s.damaged || s.failure != nil || s.cursor.changed(s.area) }

// Quiet reports whether the caller may stop asking for changes until Wake has a value. It should still ask now
// and then, since a producer may leave a change out of its damage.
func (s *Stream) Quiet() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.isStale()
}

// Wake has a value when the stream may have ceased to be Quiet.
func (s *Stream) Wake() <-chan struct{} { return s.wake }

// Changed reports whether the picture may differ from the last one captured. It fails once the last of all has been.
func (s *Stream) Changed() (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fresh && !s.area.Empty() || s.cursor.changed(s.area) {
		return true, nil
	}
	return false, s.failure
}

// Format returns that of the next frame, once it is upright.
func (s *Stream) Format() frame.Format {
	s.mu.Lock()
	defer s.mu.Unlock()
	size := s.picture.upright(s.area)
	return frame.Format{Width: size.X, Height: size.Y, Pixel: s.picture.layout.pixel}
}

// Capture returns a copy of the picture, which the caller releases. After the stream has ended, that is its last one.
func (s *Stream) Capture() (*frame.Frame, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.area.Empty() {
		return nil, s.failure
	}
	l, cursor := s.picture.layout, s.cursor.sprite()
	copied := frame.Buffer{Stride: s.area.Dx() * l.Bytes}
	copied.Data = s.allocate(copied.Stride * s.area.Dy())
	s.picture.copyTo(copied, s.area)
	cursor.Draw(copied, s.area, l.Packing)
	s.fresh, s.damaged, s.cursor.reshaped, s.cursor.drawn = false, false, false, cursor.Bounds

	f, err := frame.Wrap(frame.Format{Width: s.area.Dx(), Height: s.area.Dy(), Pixel: l.pixel}, func() { s.recycle(copied.Data) }, copied)
	if err == nil {
		f.SetOrientation(s.picture.orientation)
	}
	return f, err
}

func (s *Stream) allocate(size int) []byte {
	const overread = 64 // libav would copy a frame that lacks this room
	select {
	case memory := <-s.spare:
		if cap(memory) >= size+overread {
			return memory[:size]
		}
	default:
	}
	return make([]byte, size, size+overread)
}

func (s *Stream) recycle(memory []byte) {
	select {
	case s.spare <- memory:
	default:
	}
}

// Close ends the connection. Frames stay valid until they are released.
func (s *Stream) Close() {
	C.consumer_close(s.consumer)
	s.handle.Delete()
}
