/* Fills host memory, on as many threads as pay. */
#ifndef GW_CPU_FILL_H
#define GW_CPU_FILL_H

#include "base/backend.h"

/* `width` divides the address, the rows' size and their pitch. */
void gw_cpu_fill(gw_region to, uint64_t pattern, unsigned width);

#endif
