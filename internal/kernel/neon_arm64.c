#include "lanes/neon.h"

#define RUN_JOB gf_run_neon
#include "tier.h"
