/* One pass counts the groups that end in each piece, and reduces what is left open there. A second
 * writes those groups. */
#include "cpu/array/internal.h"

typedef struct piece_state {
  uint64_t ends;
  uint64_t closed; /* after the piece's last end, or its start if it has none */
  gw_partial open;
} piece_state;

typedef struct grouping {
  const gw_array_job *job;
  piece_state own[GW_MOST_PIECES], before[GW_MOST_PIECES];
} grouping;

/* For any element but the last. */
GW_TYPED bool ends_group(gw_type type, gw_operand keys, uint64_t at) {
  return gw_ordered_bits_at(type, keys, at, 0) != gw_ordered_bits_at(type, keys, at + 1, 0);
}

GW_TYPED piece_state find_ends(gw_type type, const gw_array_job *job, uint64_t first,
                               uint64_t end) {
  bool is_last = end == job->length;
  piece_state found = {.ends = is_last, .closed = end};
  for (uint64_t i = first; i < end - is_last; i++) found.ends += ends_group(type, job->keys, i);
  if (!found.ends) found.closed = first;
  while (!is_last && found.closed > first && !ends_group(type, job->keys, found.closed - 1))
    found.closed--;
  return found;
}

GW_ALSO_FOR_AVX2 static void survey_piece(void *context, uint64_t piece, uint64_t first,
                                          uint64_t end) {
  grouping *self = context;
  piece_state found = GW_BY_ORDER(self->job->keys.type, find_ends, self->job, first, end);
  found.open = gw_partial_of(self->job, found.closed, end);
  self->own[piece] = found;
}

typedef enum measure { COUNT, SUM, FIRST } measure;

/* Not a union, which would keep a real sum in an integer's register. */
typedef struct accumulator {
  int64_t integer;
  double real;
} accumulator;

GW_TYPED accumulator with_element(gw_type type, measure kind, const gw_array_job *job,
                                  accumulator open, uint64_t at) {
  if (kind == FIRST) {
    int64_t own = gw_ordered_bits_of(gw_word_at(type, job->input.address, at), type, job->flip);
    open.integer = own < open.integer ? own : open.integer;
  } else if (kind != COUNT && gw_is_float(type)) {
    open.real += gw_real_at(type, job->input.address, at);
  } else {
    uint64_t own =
        kind == COUNT ? 1 : (uint64_t)gw_load_integer((gw_operand){job->input.address, type}, at);
    open.integer = (int64_t)((uint64_t)open.integer + own);
  }
  return open;
}

/* Keys are compared by their bits first. Inside a group that is enough, except for NaNs, and
 * booleans that are true, which are equal whatever their bits. */
GW_TYPED bool goes_on(gw_type key_width, const gw_array_job *job, uint64_t at) {
  uint64_t keys = job->keys.address;
  if (gw_word_at(key_width, keys, at) == gw_word_at(key_width, keys, at + 1)) return true;
  if (gw_is_small(key_width)) return !ends_group(key_width, job->keys, at);
  gw_type floats = key_width == GW_INT32 ? GW_FLOAT32 : GW_FLOAT64;
  return job->keys.type == floats && !ends_group(floats, job->keys, at);
}

GW_TYPED void write_groups(gw_type key_width, gw_type type, measure kind, const grouping *self,
                           uint64_t piece, uint64_t at) {
  const gw_array_job job = *self->job;
  uint64_t closed = self->own[piece].closed;
  accumulator open = {self->before[piece].open.value.integer, self->before[piece].open.value.real};
  for (uint64_t group = self->before[piece].ends; at < closed && group < job.count; group++, at++) {
    open = with_element(type, kind, &job, open, at);
    while (at + 1 < closed && goes_on(key_width, &job, at))
      open = with_element(type, kind, &job, open, ++at);
    if (kind == FIRST) {
      gw_store_word((gw_operand){job.output.address, type}, group,
                    gw_key_of_ordered_bits(open.integer, type, job.flip));
    } else if (gw_is_float(type)) {
      gw_store_real(job.output, group, open.real);
    } else if (job.output.address) {
      gw_store_word(job.output, group, open.integer);
    }
    gw_store_word((gw_operand){job.group_keys.address, key_width}, group,
                  gw_word_at(key_width, job.keys.address, at));
    open = (accumulator){kind == FIRST ? INT64_MAX : 0, 0};
  }
}

GW_TYPED void write_typed(gw_type type, measure kind, const grouping *self, uint64_t piece,
                          uint64_t first) {
  GW_BY_LARGE_WIDTH(self->job->keys.type, write_groups, type, kind, self, piece, first);
}

/* With a small type on either side, the values' type is looked at for each element. */
GW_TYPED void write_mixed(gw_type key_width, const grouping *self, uint64_t piece, uint64_t first) {
  measure kind = !self->job->input.address ? COUNT : gw_job_sums(self->job) ? SUM : FIRST;
  write_groups(key_width, self->job->input.type, kind, self, piece, first);
}

static void write_piece(void *context, uint64_t piece, uint64_t first, uint64_t end) {
  const grouping *self = context;
  if (gw_is_small(self->job->keys.type) || gw_is_small(self->job->input.type)) {
    GW_BY_WIDTH(self->job->keys.type, write_mixed, self, piece, first);
  } else if (!self->job->input.address) {
    write_typed(GW_INT32, COUNT, self, piece, first);
  } else if (gw_job_sums(self->job)) {
    GW_BY_LARGE_TYPE(self->job->input.type, write_typed, SUM, self, piece, first);
  } else {
    GW_BY_LARGE_TYPE(self->job->input.type, write_typed, FIRST, self, piece, first);
  }
}

void gw_cpu_reduce_by_key(const gw_array_job *job) {
  grouping self;
  self.job = job;
  gw_for_pieces(job->length, survey_piece, &self);
  piece_state carry = {.open = gw_partial_of(job, 0, 0)};
  for (uint64_t piece = 0; piece < gw_pieces_of(1, job->length); piece++) {
    piece_state own = self.own[piece];
    self.before[piece] = carry;
    carry.ends += own.ends;
    carry.open = own.ends ? own.open : gw_partial_join(job, carry.open, own.open);
  }
  gw_for_pieces(job->length, write_piece, &self);
  gw_store_word(job->indices, 0, (int64_t)carry.ends);
}
