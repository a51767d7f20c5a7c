package screen

import (
	"unsafe"

	"github.com/gofilter/gofilter/internal/kernel"
)

// tables are what the kernels look up. They lie in one piece of memory, so that one copy takes them to a GPU.
type tables struct {
	bytes   []byte
	cells   []kernel.ScreenCell
	network *kernel.FixedNetwork
	// These count from the start of bytes.
	offsets kernel.ScreenTables
}

func newTables(cells int, hdr *kernel.HDRView) tables {
	offsets := kernel.ScreenTables{Cells: unsafe.Sizeof(kernel.FixedNetwork{})}
	offsets.Curve = offsets.Cells + uintptr(cells)*unsafe.Sizeof(kernel.ScreenCell{})
	bytes := make([]byte, offsets.Curve)
	if hdr != nil {
		bytes = append(bytes, unsafe.Slice((*byte)(unsafe.Pointer(&hdr.Curve)), unsafe.Sizeof(hdr.Curve))...)
	}
	return tables{
		bytes: bytes, offsets: offsets, network: (*kernel.FixedNetwork)(unsafe.Pointer(&bytes[offsets.Network])),
		cells: unsafe.Slice((*kernel.ScreenCell)(unsafe.Pointer(&bytes[offsets.Cells])), cells),
	}
}

func (t tables) at(address uintptr) kernel.ScreenTables {
	return kernel.ScreenTables{Cells: address + t.offsets.Cells, Network: address + t.offsets.Network, Curve: address + t.offsets.Curve}
}

// Tables describe the last picture. Their address never changes.
func (m *Model) Tables() []byte { return m.tables.bytes }

// Look does on the host what a device does for each picture, and returns the settings that key it.
func (m *Model) Look(picture kernel.Image) kernel.ScreenSettings {
	if m.thumbnail == nil {
		m.thumbnail = make([]kernel.Patch, m.patchGrid.Count())
	}
	job := kernel.Patches{Src: picture, Grid: m.patchGrid, Dst: uintptr(unsafe.Pointer(&m.thumbnail[0]))}
	job.Run(kernel.Best(), 0, job.Units())
	m.Observe(m.thumbnail)
	return m.Settings(uintptr(unsafe.Pointer(&m.tables.bytes[0])))
}
