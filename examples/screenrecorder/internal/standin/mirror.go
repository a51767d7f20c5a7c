package standin

import (
	"bytes"
	"context"
	"image"
	"time"

	"github.com/gofilter/gofilter/examples/screenrecorder/internal/x11"
	"github.com/gofilter/gofilter/frame"
)

// Mirror makes a compositor of an X server of depth 24, so that real programs can draw on the stand-in's screen.
type Mirror struct {
	Display string
	// Restless sends a picture at every refresh, with no damage if nothing has changed, as some compositors do.
	Restless bool
}

const refreshPeriod = time.Second / 60

// Cast is a Screen. It shows the cursor only if that is to be embedded.
func (m Mirror) Cast(ctx context.Context, session *Session, selection Selection, ready func(node uint32)) error {
	screen, err := x11.Open(x11.Config{Display: m.Display, Cursor: selection.CursorMode == Embedded})
	if err != nil {
		return err
	}
	defer screen.Close()
	size := image.Pt(screen.Format().Width, screen.Format().Height)
	b := Buffer{Stride: 4*size.X + 64}
	b.Pixels = make([]byte, b.Stride*size.Y)
	producer, err := session.NewProducer(Format{Pixel: BGRx, Size: size, Bytes: len(b.Pixels)}, MemFd)
	if err != nil {
		return err
	}
	defer producer.Close()
	ready(producer.Node)

	for ctx.Err() == nil {
		if err := b.refresh(screen); err != nil {
			return err
		}
		if producer.Restarted() {
			b.Damage = []image.Rectangle{{Max: size}}
		}
		if len(b.Damage) > 0 || m.Restless {
			if err := producer.Send(ctx, b); err != nil {
				return err
			}
		}
		time.Sleep(refreshPeriod)
	}
	return nil
}

func (b *Buffer) refresh(screen *x11.Screen) error {
	b.Damage = nil
	if changed, err := screen.Changed(); !changed {
		return err
	}
	f, err := screen.Capture()
	if err != nil {
		return err
	}
	defer f.Release()
	if damage := b.copyChangedRows(f); !damage.Empty() {
		b.Damage = []image.Rectangle{damage}
	}
	return nil
}

func (b *Buffer) copyChangedRows(f *frame.Frame) (damage image.Rectangle) {
	plane := f.Plane(0)
	for y := range plane.Rows {
		if row := b.Pixels[y*b.Stride:][:plane.RowBytes]; !bytes.Equal(row, plane.Row(y)) {
			copy(row, plane.Row(y))
			damage = damage.Union(image.Rect(0, y, f.Format().Width, y+1))
		}
	}
	return damage
}
