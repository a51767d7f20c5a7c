package av

/*
#include "av.h"

// Metadata passes through filters that know nothing of it.
static const char *const gf_settled_key = "lavfi.band_hash.settled";

static int gf_frame_set_settled(AVFrame *frame) {
    return av_dict_set(&frame->metadata, gf_settled_key, "1", 0);
}

static int gf_frame_is_settled(const AVFrame *frame) {
    return av_dict_get(frame->metadata, gf_settled_key, NULL, 0) != NULL;
}
*/
import "C"

// SetSettled says that the picture has stayed the same for a while.
func (f Frame) SetSettled() error { return check(C.gf_frame_set_settled(f.c)) }

// IsSettled returns what SetSettled has said of the picture, or of the one that it was made from.
func (f Frame) IsSettled() bool { return C.gf_frame_is_settled(f.c) != 0 }
