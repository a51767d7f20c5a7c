package standin

// #cgo pkg-config: libpipewire-0.3
// #cgo CFLAGS: -Wall
// #include "producer.h"
import "C"

import (
	"context"
	"errors"
	"image"
	"runtime"
	"sync"
	"time"
	"unsafe"
)

// Pixel is PipeWire's number for a pixel format.
type Pixel uint32

// Some pixel formats.
const (
	BGRx    Pixel = C.SPA_VIDEO_FORMAT_BGRx
	BGRA    Pixel = C.SPA_VIDEO_FORMAT_BGRA
	RGBx    Pixel = C.SPA_VIDEO_FORMAT_RGBx
	ARGB    Pixel = C.SPA_VIDEO_FORMAT_ARGB
	BGR     Pixel = C.SPA_VIDEO_FORMAT_BGR
	XRGB210 Pixel = C.SPA_VIDEO_FORMAT_xRGB_210LE
)

// Format is what a Producer offers.
type Format struct {
	Pixel Pixel
	Size  image.Point
	// Bytes is the size of a buffer.
	Bytes int
}

func (f Format) toC() C.ProducerFormat {
	return C.ProducerFormat{format: C.uint32_t(f.Pixel), width: C.uint32_t(f.Size.X), height: C.uint32_t(f.Size.Y), bytes: C.uint32_t(f.Bytes)}
}

// Memory says who allocates the buffers.
type Memory int

const (
	// MemFd has the Producer do it, as compositors do.
	MemFd Memory = iota
	// MemPtr has the daemon do it.
	MemPtr
)

// Buffer is what a Producer sends.
type Buffer struct {
	// Pixels go at an Offset. With none, the chunk is empty.
	Pixels         []byte
	Offset, Stride int
	// Corrupted flags the chunk, and Void the header.
	Corrupted, Void bool
	Damage          []image.Rectangle
	Crop            image.Rectangle
	// Transform is a value of spa_meta_videotransform_value.
	Transform uint32
	// Cursor is nil while that is outside the picture.
	Cursor *Cursor
}

// Cursor is the mouse cursor as metadata.
type Cursor struct {
	Position, HotSpot image.Point
	// Shape is nil if it has not changed, and empty if the cursor is hidden.
	Shape *image.RGBA
}

// Producer is a compositor's end of a screen cast. One goroutine uses it at a time.
type Producer struct {
	// Node is its number in PipeWire.
	Node uint32
	c    *C.Producer
}

var initialise = sync.OnceFunc(func() { C.pw_init(nil, nil) })

// NewProducer returns once PipeWire has the node. The caller closes the Producer.
func (s *Session) NewProducer(format Format, memory Memory) (*Producer, error) {
	initialise()
	remote, err := s.Remote()
	if err != nil {
		return nil, err
	}
	defer remote.Close()
	p := &Producer{c: C.producer_open(C.int(remote.Fd()), format.toC(), memory == MemFd)}
	if p.c == nil {
		return nil, errors.New("cannot create a stream")
	}
	if err := poll(context.Background(), func() bool {
		p.Node = uint32(C.producer_node(p.c))
		return p.Node != C.SPA_ID_INVALID
	}); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func poll(ctx context.Context, done func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for ; !done(); time.Sleep(time.Millisecond) {
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// MaxRate returns the most pictures a second that the consumer wants.
func (p *Producer) MaxRate() int { return int(C.producer_max_rate(p.c)) }

// Restarted reports whether the stream has started since the last Send. A compositor then sends a picture.
func (p *Producer) Restarted() bool { return bool(C.producer_restarted(p.c)) }

// Reformat offers another size or pixel format, as when a window is resized.
func (p *Producer) Reformat(format Format) { C.producer_reformat(p.c, format.toC()) }

// Send waits for a consumer and a free buffer.
func (p *Producer) Send(ctx context.Context, b Buffer) error {
	runtime.LockOSThread() // PipeWire's lock is held from taking to sending
	defer runtime.UnlockOSThread()
	var raw *C.struct_pw_buffer
	if err := poll(ctx, func() bool {
		raw = C.producer_take(p.c)
		return raw != nil
	}); err != nil {
		return err
	}
	b.fill(raw.buffer)
	C.producer_send(p.c, raw)
	return nil
}

// Close removes the node. It may be called again.
func (p *Producer) Close() {
	if p.c != nil {
		C.producer_close(p.c)
		p.c = nil
	}
}

func (b Buffer) fill(spa *C.struct_spa_buffer) {
	data := spa.datas
	copy(unsafe.Slice((*byte)(data.data), data.maxsize)[b.Offset:], b.Pixels)
	*data.chunk = C.struct_spa_chunk{offset: C.uint32_t(b.Offset), size: C.uint32_t(len(b.Pixels)), stride: C.int32_t(b.Stride)}
	if b.Corrupted {
		data.chunk.flags = C.SPA_CHUNK_FLAG_CORRUPTED
	}
	for _, meta := range unsafe.Slice(spa.metas, spa.n_metas) {
		switch meta._type {
		case C.SPA_META_Header:
			header := (*C.struct_spa_meta_header)(meta.data)
			if header.flags = 0; b.Void {
				header.flags = C.SPA_META_HEADER_FLAG_CORRUPTED
			}
		case C.SPA_META_VideoCrop:
			*(*C.struct_spa_region)(meta.data) = regionOf(b.Crop)
		case C.SPA_META_VideoTransform:
			(*C.struct_spa_meta_videotransform)(meta.data).transform = C.uint32_t(b.Transform)
		case C.SPA_META_VideoDamage:
			regions := unsafe.Slice((*C.struct_spa_region)(meta.data), meta.size/C.sizeof_struct_spa_region)
			clear(regions)
			for i, r := range b.Damage {
				regions[i] = regionOf(r)
			}
		case C.SPA_META_Cursor:
			b.Cursor.fill((*C.struct_spa_meta_cursor)(meta.data))
		}
	}
}

func pointOf(p image.Point) C.struct_spa_point {
	return C.struct_spa_point{x: C.int32_t(p.X), y: C.int32_t(p.Y)}
}

func regionOf(r image.Rectangle) C.struct_spa_region {
	return C.struct_spa_region{position: pointOf(r.Min), size: C.struct_spa_rectangle{width: C.uint32_t(r.Dx()), height: C.uint32_t(r.Dy())}}
}

func (c *Cursor) fill(meta *C.struct_spa_meta_cursor) {
	if *meta = (C.struct_spa_meta_cursor{}); c == nil {
		return
	}
	if meta.id, meta.position = 1, pointOf(c.Position); c.Shape == nil {
		return
	}
	meta.hotspot, meta.bitmap_offset = pointOf(c.HotSpot), C.sizeof_struct_spa_meta_cursor
	bitmap := (*C.struct_spa_meta_bitmap)(unsafe.Add(unsafe.Pointer(meta), meta.bitmap_offset))
	if *bitmap = (C.struct_spa_meta_bitmap{}); c.Shape.Rect.Empty() {
		return
	}
	bitmap.format, bitmap.size, bitmap.stride = C.SPA_VIDEO_FORMAT_RGBA, regionOf(c.Shape.Rect).size, C.int32_t(c.Shape.Stride)
	bitmap.offset = C.sizeof_struct_spa_meta_bitmap
	copy(unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(bitmap), bitmap.offset)), len(c.Shape.Pix)), c.Shape.Pix)
}
