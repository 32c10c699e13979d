/* Histograms, and the digits of a radix select. Each task counts its rows in a table of its own. */
#include "cpu/table/internal.h"

#include <string.h>

/* Rows in no bin take turns at this many spare counters, so that they do not wait for each other.
 */
enum { SPARE_COUNTERS = 8, TASKS_PER_THREAD = 4 };

typedef struct batch {
  gw_operand keys;
  size_t length;
  int32_t bins[GW_BATCH];
} batch;

GW_TYPED bool find_even_bins(gw_type type, const gw_table_job *job, batch *restrict rows) {
  gw_even_bins bins = job->bins;
  gw_operand keys = {rows->keys.address, type};
  for (size_t i = 0; i < rows->length; i++)
    rows->bins[i] = gw_even_bin_of(bins, (int32_t)job->slots, gw_load_as_double(keys, i));
  return true;
}

GW_TYPED bool find_between_edges(gw_type type, const gw_table_job *job, batch *restrict rows) {
  gw_finder edges = gw_finder_of(type, job->sorted);
  for (size_t i = 0; i < rows->length; i++)
    rows->bins[i] =
        gw_bin_between(type, &edges, (int32_t)job->slots, gw_key_at(type, rows->keys, i));
  return true;
}

GW_TYPED uint64_t code_at(gw_type type, const batch *rows, size_t i) {
  return gw_code_of(type, gw_key_at(type, rows->keys, i));
}

/* Gives each row the number of its prefix, counted from 1, or 0. The known digits are worked out
 * once, so that each further prefix costs a row only a comparison. */
GW_TYPED bool find_prefixes(gw_type type, const gw_digits *digits, batch *restrict rows) {
  uint32_t lows[GW_BATCH];
  uint32_t highs[GW_BATCH];
  int32_t found = 0;
  for (size_t i = 0; i < rows->length; i++) {
    uint64_t known = code_at(type, rows, i) & digits->known;
    lows[i] = (uint32_t)known;
    if (!gw_is_narrow(type)) highs[i] = (uint32_t)(known >> 32);
    rows->bins[i] = 0;
  }
  for (unsigned p = 0; p < digits->prefix_count; p++) {
    uint32_t low = (uint32_t)digits->prefixes[p];
    uint32_t high = (uint32_t)(digits->prefixes[p] >> 32);
    for (size_t i = 0; i < rows->length; i++) {
      int32_t matches = -((lows[i] == low) & (gw_is_narrow(type) || highs[i] == high));
      rows->bins[i] |= matches & (int32_t)(p + 1);
      found |= matches;
    }
  }
  return found;
}

GW_TYPED uint32_t digit_at(gw_type type, const gw_digits *digits, const batch *rows, size_t i) {
  uint64_t code = code_at(type, rows, i);
  uint32_t high =
      gw_is_narrow(type) ? (uint32_t)code >> digits->shift : (uint32_t)(code >> digits->shift);
  return high & ((1U << digits->bits) - 1);
}

GW_TYPED bool find_digits(gw_type type, const gw_table_job *job, batch *restrict rows) {
  const gw_digits *digits = &job->digits;
  if (!digits->known) { /* in the first pass, every row has the one empty prefix */
    for (size_t i = 0; i < rows->length; i++)
      rows->bins[i] = (int32_t)digit_at(type, digits, rows, i);
    return true;
  }
  if (!find_prefixes(type, digits, rows)) return false;
  for (size_t i = 0; i < rows->length; i++) {
    uint32_t bin = ((uint32_t)rows->bins[i] - 1) << digits->bits | digit_at(type, digits, rows, i);
    uint32_t spare = (uint32_t)job->slots + (uint32_t)i % SPARE_COUNTERS;
    rows->bins[i] = (int32_t)(spare ^ ((spare ^ bin) & -(uint32_t)(rows->bins[i] != 0)));
  }
  return true;
}

/* Gives false if it knows that no row is in a bin. */
GW_ALSO_FOR_AVX2 static bool find_bins(const gw_table_job *job, batch *restrict rows) {
  gw_type type = rows->keys.type;
  switch (job->step) {
  case GW_TABLE_COUNT_EVEN_BINS: return GW_BY_LARGE_TYPE(type, find_even_bins, job, rows);
  case GW_TABLE_COUNT_DIGITS: return GW_BY_ORDER(type, find_digits, job, rows);
  default: return GW_BY_ORDER(type, find_between_edges, job, rows);
  }
}

static uint64_t tables_of(const gw_table_job *job) {
  return gw_clamp(job->length / gw_max(4 * job->slots, GW_PIECE_ELEMENTS), 1,
                  (uint64_t)TASKS_PER_THREAD * gw_team_size(GW_TEAM_COMPUTE));
}

static uint64_t table_bytes(const gw_table_job *job) {
  return gw_round_up((job->slots + SPARE_COUNTERS) * sizeof(uint64_t), 256);
}

uint64_t gw_cpu_count_scratch_bytes(const gw_table_job *job) {
  return tables_of(job) * table_bytes(job);
}

/* Converts small types to ints or floats, and longs to doubles. AVX2 cannot convert longs, so the
 * whole search for their bins would otherwise lose its vectors. */
static void promote(batch *rows, gw_stage *stage) {
  gw_type type = rows->keys.type;
  gw_operand promoted = {gw_address(stage), type == GW_INT64 ? GW_FLOAT64 : gw_promoted(type)};
  if (promoted.type == type) return;
  gw_convert_run(promoted, rows->keys, rows->length);
  rows->keys = promoted;
}

static void count_tasks(const void *context, uint64_t first, uint64_t end, unsigned thread_index) {
  const gw_table_job *job = context;
  batch rows;
  gw_stage stage;
  for (uint64_t task = first; task < end; task++) {
    uint64_t *restrict counts = gw_pointer(job->scratch + task * table_bytes(job));
    memset(counts, 0, table_bytes(job));
    gw_places own = gw_share(job->length, tables_of(job), task);
    for (; own.first < own.end; own.first += GW_BATCH) {
      rows.keys = gw_operand_from(job->keys, own.first);
      rows.length = gw_min(own.end - own.first, GW_BATCH);
      if (job->step == GW_TABLE_COUNT_EVEN_BINS) promote(&rows, &stage);
      if (!find_bins(job, &rows)) continue;
      size_t length = rows.length; /* or it would be loaded again after each count */
#pragma GCC unroll 4
      for (size_t i = 0; i < length; i++) counts[rows.bins[i]]++;
    }
  }
}

static void add_tables(const void *context, uint64_t first, uint64_t end, unsigned thread_index) {
  const gw_table_job *job = context;
  uint64_t *total = gw_pointer(job->scratch);
  for (uint64_t table = 1; table < tables_of(job); table++) {
    const uint64_t *part = gw_pointer(job->scratch + table * table_bytes(job));
    for (uint64_t bin = first; bin < end; bin++) total[bin] += part[bin];
  }
  for (uint64_t bin = first; bin < end; bin++) gw_store_word(job->output, bin, (int64_t)total[bin]);
}

void gw_cpu_count(const gw_table_job *job) {
  gw_for_tasks(tables_of(job), count_tasks, job);
  gw_for_ranges(job->slots, tables_of(job), add_tables, job);
}
