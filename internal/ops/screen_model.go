package ops

import (
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device/cuda"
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
	// onDevice holds the cells and then the thumbnail.
	onDevice *cuda.Mirror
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
	if err := m.compile(kernel.ScreenPTX); err != nil {
		return nil, err
	}
	var err error
	if m.onDevice, err = newMirror(device, len(bytesOf(m.Cells()))+len(bytesOf(m.thumbnail))); err != nil {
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
	thumbnailOffset := len(bytesOf(m.Cells()))
	if m.onDevice != nil {
		job.Dst = m.onDevice.Address + uintptr(thumbnailOffset)
	}
	const rowsReadPerPatch = 4
	if err := m.runRows(job, rowsReadPerPatch*job.Units()); err != nil {
		return err
	}
	if m.onDevice == nil {
		m.Observe(m.thumbnail)
		return nil
	}
	if err := m.onDevice.Read(bytesOf(m.thumbnail), thumbnailOffset); err != nil {
		return err
	}
	m.Observe(m.thumbnail)
	return m.onDevice.Write(0, bytesOf(m.Cells()))
}

func (m *ScreenModel) kernelSettings() kernel.ScreenSettings {
	settings := m.Settings()
	if settings.Cells = addressOf(m.Cells()); m.onDevice != nil {
		settings.Cells = m.onDevice.Address
	}
	if m.layout.ChromaShiftX > 0 && m.in.Siting != frame.SitingCenter {
		settings.ChromaLead = 0.25
	}
	return settings
}

// Close frees what the model has on the GPU.
func (m *ScreenModel) Close() {
	m.onDevice.Close()
	m.onDevice = nil
}
