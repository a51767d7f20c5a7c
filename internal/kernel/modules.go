package kernel

import _ "embed"

// The modules, which `make ptx` compiles from the .cu files of the same names. Each holds the kernels of the jobs
// that it is named for.
var (
	//go:embed ptx/blur.ptx
	BlurPTX string
	//go:embed ptx/box.ptx
	BoxPTX string
	//go:embed ptx/brightness.ptx
	BrightnessPTX string
	//go:embed ptx/convert.ptx
	ConvertPTX string
	//go:embed ptx/deinterlace.ptx
	DeinterlacePTX string
	//go:embed ptx/hash.ptx
	HashPTX string
	//go:embed ptx/hash_convert.ptx
	HashConvertPTX string
	//go:embed ptx/key.ptx
	KeyPTX string
	//go:embed ptx/key_overlay.ptx
	KeyOverlayPTX string
	//go:embed ptx/mask.ptx
	MaskPTX string
	//go:embed ptx/overlay.ptx
	OverlayPTX string
	//go:embed ptx/place.ptx
	PlacePTX string
	//go:embed ptx/point.ptx
	PointPTX string
	//go:embed ptx/repack.ptx
	RepackPTX string
	//go:embed ptx/rotate.ptx
	RotatePTX string
	//go:embed ptx/scale.ptx
	ScalePTX string
	//go:embed ptx/screen.ptx
	ScreenPTX string
	//go:embed ptx/unsharp.ptx
	UnsharpPTX string
	//go:embed ptx/transition.ptx
	TransitionPTX string
	//go:embed ptx/weigh.ptx
	WeighPTX string
)

// Modules returns all of them, by name.
func Modules() map[string]string {
	return map[string]string{
		"blur": BlurPTX, "unsharp": UnsharpPTX,
		"box": BoxPTX, "brightness": BrightnessPTX, "rotate": RotatePTX,
		"convert": ConvertPTX, "hash": HashPTX, "hash_convert": HashConvertPTX, "key": KeyPTX, "key_overlay": KeyOverlayPTX,
		"overlay": OverlayPTX, "place": PlacePTX, "point": PointPTX, "repack": RepackPTX, "scale": ScalePTX, "screen": ScreenPTX,
		"mask": MaskPTX, "transition": TransitionPTX,
		"deinterlace": DeinterlacePTX,
		"weigh":       WeighPTX,
	}
}
