package ops

import (
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
)

// Transfer uploads or downloads pictures.
type Transfer = hwctx.Transfer

// NewTransfer opens a transfer.
func NewTransfer(device *hwctx.Device, in frame.Format, to frame.Memory) (*Transfer, error) {
	if to == in.Memory || to == frame.CUDATexture {
		return nil, fmt.Errorf("cannot move %v to %v", in, to)
	}
	return device.NewTransfer(in)
}
