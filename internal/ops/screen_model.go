package ops

import (
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/cuda"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/screen"
)

// ScreenModel keeps a model of a stream's screen where its pictures are. Of a picture on the GPU only a
// thumbnail comes to the host.
type ScreenModel struct {
	*screen.Model
	runner
	layout    kernel.Layout
	thumbnail []kernel.Patch
	context   cuda.Context
	// onDevice holds the cells and then the thumbnail.
	onDevice uintptr
}

// NewScreenModel opens a model of pictures that Keyed takes. The matrix stands in for their tag.
func NewScreenModel(device *hwctx.Device, in frame.Format, matrix frame.Matrix, controls screen.Controls) (*ScreenModel, error) {
	layout, known := layoutOf(in.Pixel)
	if !known {
		return nil, fmt.Errorf("cannot key %v", in)
	}
	model := screen.New(screen.Picture{Width: in.Width, Height: in.Height, Encoding: encodingOf(in, matrix)}, controls)
	m := &ScreenModel{Model: model, runner: runner{device, in}, layout: layout, thumbnail: make([]kernel.Patch, model.PatchGrid().Count())}
	if in.Memory == frame.Host {
		return m, nil
	}
	var err error
	if m.context, err = cudaContext(device); err != nil {
		return nil, err
	}
	if m.onDevice, err = m.context.Allocate(len(bytesOf(m.Cells())) + len(bytesOf(m.thumbnail))); err != nil {
		return nil, err
	}
	return m, nil
}

// Look moves the model on to a picture. On the GPU it waits for the thumbnail.
func (m *ScreenModel) Look(source *frame.Frame) error {
	if err := m.accept(source, m.in); err != nil {
		return err
	}
	job := kernel.Patches{Src: imageOf(source, m.layout), Grid: m.PatchGrid(), Dst: addressOf(m.thumbnail)}
	if m.onDevice != 0 {
		job.Dst = m.onDevice + uintptr(len(bytesOf(m.Cells())))
	}
	const rowsReadPerPatch = 4
	if err := m.runRows(job, rowsReadPerPatch*job.Units()); err != nil {
		return err
	}
	if m.onDevice == 0 {
		m.Observe(m.thumbnail)
		return nil
	}
	if err := m.context.Read(bytesOf(m.thumbnail), job.Dst); err != nil {
		return err
	}
	m.Observe(m.thumbnail)
	return m.context.Write(m.onDevice, bytesOf(m.Cells()))
}

func (m *ScreenModel) kernelSettings() kernel.ScreenSettings {
	settings := m.Settings()
	if settings.Cells = m.onDevice; m.onDevice == 0 {
		settings.Cells = addressOf(m.Cells())
	}
	if m.layout.ChromaShiftX > 0 && m.in.Siting != frame.SitingCenter {
		settings.ChromaLead = 0.25
	}
	return settings
}

// Close frees what the model has on the GPU.
func (m *ScreenModel) Close() {
	if m.onDevice != 0 {
		_ = m.context.Free(m.onDevice) // a failure leaves nothing to do
		m.onDevice = 0
	}
}
