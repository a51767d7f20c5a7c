package av

// #include "av.h"
import "C"

// Metadata passes through filters that know nothing of it.
var settledKey = cString("lavfi.band_hash.settled")

// SetSettled says that the picture has stayed the same for a while.
func (f Frame) SetSettled() error {
	return check(C.av_dict_set(&f.c.metadata, settledKey, cString("1"), 0))
}

// IsSettled returns what SetSettled has said of the picture, or of the one that it was made from.
func (f Frame) IsSettled() bool { return C.av_dict_get(f.c.metadata, settledKey, nil, 0) != nil }
