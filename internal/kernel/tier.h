// Every job, for one tier. Its file first includes its lanes, and defines RUN_JOB as the name to give them.
#include "jobs.h"

#include "blur/cpu.h"
#include "box/cpu.h"
#include "brightness/cpu.h"
#include "convert/cpu.h"
#include "convolve/cpu.h"
#include "deinterlace/cpu.h"
#include "hash/cpu.h"
#include "key/cpu.h"
#include "mask/cpu.h"
#include "mask/reduce_cpu.h"
#include "overlay/coverage.h"
#include "overlay/cpu.h"
#include "overlay/opacity.h"
#include "place/cpu.h"
#include "repack/cpu.h"
#include "rotate/cpu.h"
#include "scale/cpu.h"
#include "screen/cpu.h"
#include "screen/matte_cpu.h"
#include "screen/patches.h"
#include "transition/cpu.h"
#include "unsharp/cpu.h"
#include "weigh/cpu.h"

void RUN_JOB(int job, const void *args, int from, int to) {
#define JOB_CASE(name)                                                                                       \
    if (job == JOB_##name)                                                                                   \
        run_##name(args, from, to);
    FOR_EACH_JOB(JOB_CASE)
}
