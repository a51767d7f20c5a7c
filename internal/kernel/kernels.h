// The arguments and the arithmetic of every kernel, in what C, CUDA C++ and OpenCL C have in common.
#pragma once

#include "blur/blur.h"
#include "deinterlace/deinterlace.h"
#include "hash/hash.h"
#include "mask/mask.h"
#include "overlay/overlay.h"
#include "place/place.h"
#include "repack/repack.h"
#include "scale/scale.h"
#include "screen/matte.h"
#include "screen/screen.h"
#include "shape/point.h"
#include "transition/transition.h"
#include "unsharp/unsharp.h"
#include "weigh/weigh.h"
