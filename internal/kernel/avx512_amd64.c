#include "lanes/avx512.h"

#define RUN_JOB gf_run_avx512
#include "tier.h"
