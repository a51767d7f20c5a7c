package ops

import (
	"cmp"
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/screen"
)

// ScreenModel keeps a model of a stream's screen where its pictures are. Of a picture on the GPU only a
// thumbnail comes to the host.
type ScreenModel struct {
	*screen.Model
	runner
	layout                        kernel.Layout
	thumbnail                     []kernel.Patch
	thumbnailMirror, tablesMirror device.Buffer
}

// NewScreenModel opens a model of pictures that Keyed takes. The matrix stands in for their tag.
func NewScreenModel(d *hwctx.Device, in frame.Format, matrix frame.Matrix, controls screen.Controls) (*ScreenModel, error) {
	layout, known := layoutOf(in.Pixel)
	if !known {
		return nil, fmt.Errorf("cannot key %v", in)
	}
	base, err := newRunner(d, in, kernel.ScreenPTX)
	if err != nil {
		return nil, err
	}
	space := kernel.ColorSpace{Encoding: EncodingOf(in, matrix), Transfer: transfers[in.Transfer]}
	space.Primaries = cmp.Or(gamuts[PrimariesOf(in)], kernel.PQVideo.Primaries)
	model := screen.New(screen.Picture{
		Width: in.Width, Height: in.Height, Layout: layout, ColorSpace: space, CenteredChroma: in.Siting == frame.SitingCenter,
	}, controls)
	m := &ScreenModel{Model: model, runner: base, layout: layout, thumbnail: make([]kernel.Patch, model.PatchGrid().Count())}
	if m.thumbnailMirror, err = m.own(m.backend.NewMirror(device.BytesOf(m.thumbnail))); err == nil {
		m.tablesMirror, err = m.own(m.backend.NewMirror(m.Tables()))
	}
	return opened(m, err)
}

// Look moves the model on to a picture. On the GPU it waits for the thumbnail.
func (m *ScreenModel) Look(source *frame.Frame) error {
	if err := m.accept(source, m.in); err != nil {
		return err
	}
	job := kernel.Patches{Src: imageOf(source, m.layout), Grid: m.PatchGrid(), Dst: m.thumbnailMirror.Address()}
	const rowsReadPerPatch = 4
	if err := m.runRows(job, rowsReadPerPatch*job.Units()); err != nil {
		return err
	}
	if err := m.thumbnailMirror.Read(device.BytesOf(m.thumbnail)); err != nil {
		return err
	}
	if at, known := source.Time(); known {
		m.Reach(at)
	}
	m.Observe(m.thumbnail)
	return m.tablesMirror.Write(m.Tables())
}

func (m *ScreenModel) kernelSettings() kernel.ScreenSettings {
	return m.Settings(m.tablesMirror.Address())
}
