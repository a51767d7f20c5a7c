package kernel

import _ "embed"

// The modules, which `make ptx` compiles from the sources beside them. Each holds the kernels of the jobs
// that it is named for.
var (
	//go:embed cuda/convert.ptx
	ConvertPTX string
	//go:embed cuda/hash.ptx
	HashPTX string
	//go:embed cuda/hash_convert.ptx
	HashConvertPTX string
	//go:embed cuda/key.ptx
	KeyPTX string
	//go:embed cuda/key_overlay.ptx
	KeyOverlayPTX string
	//go:embed cuda/overlay.ptx
	OverlayPTX string
	//go:embed cuda/place.ptx
	PlacePTX string
	//go:embed cuda/recolour.ptx
	RecolourPTX string
	//go:embed cuda/repack.ptx
	RepackPTX string
	//go:embed cuda/scale.ptx
	ScalePTX string
	//go:embed cuda/screen.ptx
	ScreenPTX string
)

// Modules returns all of them, by name.
func Modules() map[string]string {
	return map[string]string{
		"convert": ConvertPTX, "hash": HashPTX, "hash_convert": HashConvertPTX, "key": KeyPTX, "key_overlay": KeyOverlayPTX,
		"overlay": OverlayPTX, "place": PlacePTX, "recolour": RecolourPTX, "repack": RepackPTX, "scale": ScalePTX, "screen": ScreenPTX,
	}
}
