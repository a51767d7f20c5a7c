package pipewire

// #include "consumer.h"
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"unsafe"

	"golang.org/x/sys/unix"
)

// buffer is one of those that go round between the producer and us. Another process fills it, so nothing in
// it is used unchecked.
type buffer struct {
	spa    *C.struct_spa_buffer
	layout layout
	size   image.Point
	memory []byte
	// mapping is nil unless the memory is ours to unmap.
	mapping []byte
}

// mapBuffer does not leave the mapping to PipeWire, which goes by flags that not every producer sets.
func mapBuffer(raw *C.struct_pw_buffer, format *C.struct_spa_video_info_raw) (b *buffer, err error) {
	b = &buffer{spa: raw.buffer, size: pointOf(format.size)}
	var known bool
	if b.layout, known = findLayout(format.format); !known || b.spa.n_datas == 0 {
		return nil, fmt.Errorf("its pixel format %d is not one that was asked for", format.format)
	}
	switch data := b.spa.datas; data._type {
	case C.SPA_DATA_MemPtr:
		b.memory = unsafe.Slice((*byte)(data.data), data.maxsize)
	case C.SPA_DATA_MemFd:
		if b.mapping, err = unix.Mmap(int(data.fd), 0, int(data.mapoffset)+int(data.maxsize), unix.PROT_READ, unix.MAP_SHARED); err != nil {
			return nil, fmt.Errorf("cannot map its memory: %w", err)
		}
		b.memory = b.mapping[data.mapoffset:]
	default:
		return nil, errors.New("its pictures are not in shared memory")
	}
	return b, nil
}

func (b *buffer) unmap() {
	if b.mapping != nil {
		_ = unix.Munmap(b.mapping)
	}
}

func pointOf(size C.struct_spa_rectangle) image.Point {
	return image.Pt(int(size.width), int(size.height))
}

func rectangleOf(meta C.struct_spa_meta_region) image.Rectangle {
	return image.Rectangle{Max: pointOf(meta.region.size)}.Add(image.Pt(int(meta.region.position.x), int(meta.region.position.y)))
}

// meta returns nil if the buffer has none of that kind.
func (b *buffer) meta(kind C.uint32_t) []byte {
	for _, meta := range unsafe.Slice(b.spa.metas, b.spa.n_metas) {
		if meta._type == kind {
			return unsafe.Slice((*byte)(meta.data), meta.size)
		}
	}
	return nil
}

// load copies the structure at an offset, or gives zeros if it is not all there.
func load[T any](data []byte, offset int) (value T, found bool) {
	size := int(unsafe.Sizeof(value))
	if found = offset+size <= len(data); found {
		copy(unsafe.Slice((*byte)(unsafe.Pointer(&value)), size), data[offset:])
	}
	return value, found
}

// isVoid reports whether even the metadata is of no use.
func (b *buffer) isVoid() bool {
	header, _ := load[C.struct_spa_meta_header](b.meta(C.SPA_META_Header), 0)
	return header.flags&C.SPA_META_HEADER_FLAG_CORRUPTED != 0
}

// hasPicture is false for a buffer that only moves the cursor. GNOME gives that no size, and KDE calls it corrupted.
func (b *buffer) hasPicture() bool {
	chunk := b.spa.datas.chunk
	return chunk.size > 0 && chunk.flags&C.SPA_CHUNK_FLAG_CORRUPTED == 0
}

// picture returns a view of the buffer's memory.
func (b *buffer) picture() (picture, error) {
	chunk, rowBytes := *b.spa.datas.chunk, b.size.X*b.layout.Bytes
	p := picture{layout: b.layout, stride: cmp.Or(int(chunk.stride), rowBytes), visible: image.Rectangle{Max: b.size}}
	if len(b.memory) > 0 {
		p.pixels = b.memory[int(chunk.offset)%len(b.memory):]
	}
	if p.visible.Empty() || p.stride < rowBytes || len(p.pixels) < (b.size.Y-1)*p.stride+rowBytes {
		return p, fmt.Errorf("a picture of %dx%d with a stride of %d does not fit its %d bytes", b.size.X, b.size.Y, p.stride, len(p.pixels))
	}
	// GNOME puts a window into a picture of the screen's size.
	crop, _ := load[C.struct_spa_meta_region](b.meta(C.SPA_META_VideoCrop), 0)
	if part := rectangleOf(crop).Intersect(p.visible); !part.Empty() {
		p.visible = part
	}
	transform, _ := load[C.struct_spa_meta_videotransform](b.meta(C.SPA_META_VideoTransform), 0)
	p.orientation = orientations[uint32(transform.transform)]
	return p, nil
}

// damage lists what the producer says has changed since its last picture.
func (b *buffer) damage() (regions []image.Rectangle) {
	meta := b.meta(C.SPA_META_VideoDamage)
	for offset := 0; ; offset += C.sizeof_struct_spa_meta_region {
		region, _ := load[C.struct_spa_meta_region](meta, offset)
		if rectangleOf(region).Empty() {
			return regions
		}
		regions = append(regions, rectangleOf(region))
	}
}
