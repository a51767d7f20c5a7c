// Package vaapi is the device.Accelerator of the video engines of Intel and AMD, through libav. It holds and moves the
// surfaces that their decoders and encoders work on, and runs no kernel.
package vaapi

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/device/bands"
	"github.com/gofilter/gofilter/internal/kernel"
)

// ErrUnavailable is in every error that means that there is no usable device.
var ErrUnavailable = errors.New("VAAPI is not available")

var errNoKernels = errors.New("no filter can work on a VAAPI surface")

// Engine is one GPU's.
type Engine interface {
	device.Accelerator
	// AV returns libav's device context, which is borrowed.
	AV() av.Buffer
}

type engine struct {
	node string
	av   av.Buffer
}

// Of returns the GPU of a *hwctx.Device whose Memory is frame.VAAPI.
func Of(public device.Public) Engine {
	opened, _ := device.Of(public).GPU.(Engine)
	return opened
}

// RenderNodes lists the device files of the machine's GPUs.
func RenderNodes() []string {
	nodes, _ := filepath.Glob("/dev/dri/renderD*")
	return nodes
}

// Open opens a render node, or with "" the first that has a driver. The caller closes it. An error gives the cause and the remedy.
func Open(node string) (Engine, error) {
	if node != "" {
		return open(node)
	}
	failure := unusable(errors.New("there is no /dev/dri/renderD128"), "it needs a GPU of Intel or AMD; in a container, add --device /dev/dri")
	for i, candidate := range RenderNodes() {
		opened, err := open(candidate)
		if err == nil {
			return opened, nil
		} else if i == 0 {
			failure = err
		}
	}
	return nil, failure
}

// open tries the file itself first, since libav gives one message for all causes.
func open(node string) (Engine, error) {
	if !av.VAAPI.IsBuiltIn() {
		return nil, unusable(errors.New("this build of FFmpeg lacks it"), "use one built with --enable-vaapi")
	}
	file, err := os.OpenFile(node, os.O_RDWR, 0)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return nil, unusable(err, "join the group render, and log in again")
	case err != nil:
		return nil, unusable(err, "gofilter doctor lists the devices")
	}
	_ = file.Close()
	opened, err := av.OpenDevice(av.VAAPI, node)
	if err != nil {
		return nil, unusable(fmt.Errorf("no driver took %s (%w)", node, err), "install mesa-va-drivers for AMD, or intel-media-va-driver")
	}
	return &engine{node, opened}, nil
}

func unusable(cause error, remedy string) error {
	return fmt.Errorf("%w: %w; %s", ErrUnavailable, cause, remedy)
}

func (e *engine) AV() av.Buffer { return e.av }

func (e *engine) Name() string { return fmt.Sprintf("VAAPI (%s)", e.node) }

func (*engine) Memory() frame.Memory { return frame.VAAPI }

// MemoryLeft is none, so that pictures which may be kept for long go to the host. A decoder has only a few surfaces.
func (*engine) MemoryLeft() (int, error) { return 0, nil }

func (e *engine) Holds(picture *frame.Frame) bool {
	return av.FrameAt(picture.AVFrame()).IsSurfaceOf(e.av)
}

func (e *engine) NewPool(format frame.Format) (device.Pool, error) {
	if format.Memory == frame.Host {
		return device.NewHostPool(format, device.AllocateOnHost)
	}
	frames, err := av.NewVAAPIFrames(e.av, format.Width, format.Height, av.FindPixelFormat(string(format.Pixel)))
	if err != nil {
		return nil, fmt.Errorf("cannot allocate %v: %w", format, err)
	}
	return device.LibavPool{Frames: frames}, nil
}

func (*engine) NewTransfer(results bands.Pool) device.Transfer { return &transfer{results: results} }

func (*engine) Compile(...string) error { return nil }
func (*engine) AwaitReleases()          {}
func (*engine) Wait() error             { return nil }

func (*engine) NewBuffer(int) (device.Buffer, error)              { return nil, errNoKernels }
func (*engine) NewMirror([]byte) (device.Buffer, error)           { return nil, errNoKernels }
func (*engine) Run(kernel.DeviceJob, int) error                   { return errNoKernels }
func (*engine) Launch(kernel.Launch) error                        { return errNoKernels }
func (*engine) CopyRows(_, _ kernel.Plane, _, _ int) error        { return errNoKernels }
func (*engine) ReadRows([]kernel.Plane, int, int) ([]byte, error) { return nil, errNoKernels }

// Close does nothing the second time.
func (e *engine) Close() error {
	e.av.Unref()
	e.av = av.Buffer{}
	return nil
}

// transfer copies whole pictures, but none that is unchanged.
type transfer struct {
	results  bands.Pool
	surfaces bands.Ring
}

func (t *transfer) Apply(source *frame.Frame) (*frame.Frame, error) {
	return t.surfaces.Make(t.results, source, source.Bands(), func(target, _ *bands.Surface) error {
		if err := av.FrameAt(target.Picture.AVFrame()).TransferFrom(av.FrameAt(source.AVFrame())); err != nil {
			return fmt.Errorf("VAAPI cannot copy %v: %w", source.Format(), err)
		}
		return nil
	})
}

func (t *transfer) Close() { t.surfaces.Close() }
