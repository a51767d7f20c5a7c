#include "lanes/avx2.h"

#define RUN_JOB gf_run_avx2
#include "tier.h"
