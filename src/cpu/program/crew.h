/* Stacks and records for the threads of one block, kept between launches. */
#ifndef GW_CPU_PROGRAM_CREW_H
#define GW_CPU_PROGRAM_CREW_H

#include "base/fiber.h"
#include "cpu/program/device/gw_block.h"

/* A GPU gives a thread 512 KiB of local memory; the rest is for calls such as printf. */
#define GW_KERNEL_STACK_BYTES ((size_t)576 << 10)
#define GW_LARGEST_FRAME ((size_t)528 << 10)

typedef struct gw_crew {
  struct gw_crew *next_idle;
  gw_stacks stacks;
  gw_thread threads[]; /* one more than the stacks: the last stands for the host thread */
} gw_crew;

GW_MUST_CHECK gw_status gw_crew_take(unsigned threads, gw_crew **out_crew);
void gw_crew_give_back(gw_crew *crew);

/* How many crews of this size may be at work at once. */
unsigned gw_crew_limit(unsigned threads);

#endif
