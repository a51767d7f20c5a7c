// Everything that translated PTX calls. It is compiled with -fwrapv and -fno-strict-aliasing, since PTX's
// integers wrap and its memory has no types, and with -ffp-contract=off.
#pragma once

#include "ptx/arithmetic.h"
#include "ptx/bits.h"
#include "ptx/comparison.h"
#include "ptx/conversion.h"
#include "ptx/shuffle.h"
#include "ptx/thread.h"
