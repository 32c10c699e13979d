/* The plain memory calls, for the sweep's C program. */
#ifndef BENCH_STOCK_H
#define BENCH_STOCK_H

#include <stddef.h>

typedef struct stock_rows {
  void *memory;
  size_t count, row_bytes, pitch;
} stock_rows;

/* Each returns when its work is done: NULL, or what went wrong. */
typedef struct stock_memory {
  const char *(*allocate)(size_t bytes, void **out_memory);
  const char *(*release)(void *memory);
  const char *(*copy)(stock_rows to, const void *from, size_t from_pitch);
  const char *(*fill)(stock_rows to);
} stock_memory;

#ifdef __cplusplus
extern "C" __attribute__((visibility("default"))) const stock_memory stock_memory_calls;
#endif

#endif
