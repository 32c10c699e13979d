#include "array/sorted_download.h"

#include "array/write_back.h"
#include "backend/key_pages.h"
#include "base/bytes.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define WORTH_PACKING (24 * GW_MIB)
#define ALWAYS_INLINE static inline __attribute__((always_inline))

_Static_assert(sizeof(gw_key_page) == 4096, "a transfer is cut only at multiples of this");

/* A row, as lanes of either size. */
typedef uint64_t row __attribute__((vector_size(GW_KEY_ROW_BYTES)));
typedef row stored_row __attribute__((aligned(8), may_alias));
typedef uint32_t narrow_row __attribute__((vector_size(GW_KEY_ROW_BYTES)));

#define ADD(size, a, b) ((size) == 4 ? (row)((narrow_row)(a) + (narrow_row)(b)) : (row)((a) + (b)))
#define UP(size, a, places)                                                                        \
  ((size) == 4 ? (row)((narrow_row)(a) << (places)) : (row)((a) << (places)))
#define DOWN(size, a, places)                                                                      \
  ((size) == 4 ? (row)((narrow_row)(a) >> (places)) : (row)((a) >> (places)))

/* Streaming stores go by halves, since a Java array's elements are aligned to no more. */
enum { STREAMED_BYTES = GW_KEY_ROW_BYTES / 2 };

ALWAYS_INLINE void store(char *to, const row *keys, bool streams) {
#ifdef __SSE2__
  if (streams) {
    _mm_stream_si128((__m128i *)to, ((const __m128i_u *)keys)[0]);
    _mm_stream_si128((__m128i *)to + 1, ((const __m128i_u *)keys)[1]);
    return;
  }
#endif
  memcpy(to, keys, sizeof *keys);
}

/* Keys that descend have complements that ascend by the same steps. */
ALWAYS_INLINE void unpack_as(const gw_key_page *page, char *to, unsigned size, bool streams) {
  const stored_row *words = (const stored_row *)page->words;
  unsigned word_bits = 8 * size;
  unsigned bits = page->bits;
  row ones = ~(row){0};
  row mask = bits ? DOWN(size, ones, word_bits - bits) : ~ones;
  row flip = page->descends ? ones : ~ones;
  row ascending = words[0] ^ flip;
  for (unsigned left = page->rows, place = word_bits;; place += bits, to += sizeof(row)) {
    row keys = ascending ^ flip;
    store(to, &keys, streams);
    if (!--left) return;
    unsigned word = place / word_bits;
    unsigned shift = place % word_bits;
    __builtin_prefetch((const char *)&words[word] + sizeof *page, 0, 2);
    /* Two shifts, since one by a word's whole width is undefined. */
    row next = UP(size, words[word + (word < GW_PACKED_ROWS)], 1);
    row step = DOWN(size, words[word], shift) | UP(size, next, word_bits - 1 - shift);
    ascending = ADD(size, ascending, step & mask);
  }
}

ALWAYS_INLINE void unpack_portably(const gw_key_page *page, char *to, unsigned size, bool streams) {
  if (size == 4) {
    streams ? unpack_as(page, to, 4, true) : unpack_as(page, to, 4, false);
  } else {
    streams ? unpack_as(page, to, 8, true) : unpack_as(page, to, 8, false);
  }
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static void unpack_with_avx2(const gw_key_page *page, char *to,
                                                             unsigned size, bool streams) {
  unpack_portably(page, to, size, streams);
}
#endif

static void unpack(const gw_key_page *page, char *to, unsigned size, bool streams) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return unpack_with_avx2(page, to, size, streams);
#endif
  unpack_portably(page, to, size, streams);
}

/* Takes pages as a download's endpoint, and writes their keys. */
typedef struct unpacker {
  gw_endpoint base;
  gw_endpoint *keys;
  char *pinned; /* or NULL */
  unsigned size;
} unpacker;

static gw_status unpack_page(const unpacker *self, const gw_key_page *page) {
  uint64_t offset = page->first_row * GW_KEY_ROW_BYTES;
  uint64_t whole_rows = (uint64_t)page->rows * GW_KEY_ROW_BYTES;
  uint64_t bytes = gw_min(whole_rows, self->keys->bytes - offset);
  if (self->pinned && gw_address(self->pinned) % STREAMED_BYTES == 0 && bytes == whole_rows) {
    unpack(page, self->pinned + offset, self->size, true);
    return GW_OK;
  }
  _Alignas(64) char rows[GW_MOST_PAGE_ROWS * GW_KEY_ROW_BYTES];
  unpack(page, rows, self->size, false);
  if (!self->pinned) return self->keys->write(self->keys, offset, rows, bytes);
  gw_copy_streaming(self->pinned + offset, rows, bytes);
  return GW_OK;
}

static gw_status unpack_pages(gw_endpoint *self, uint64_t offset, const void *from, size_t bytes) {
  const gw_key_page *pages = from;
  for (size_t i = 0; i < bytes / sizeof *pages; i++)
    GW_TRY(unpack_page((unpacker *)self, &pages[i]));
  gw_finish_streaming();
  return GW_OK;
}

static gw_status pack(gw_call *call, const gw_packing *job, uint64_t *out_pages) {
  GW_TRY(call->backend->fill(call->native, gw_region_at(job->page_count, sizeof *out_pages), 0, 1));
  GW_TRY(call->backend->pack(call->native, job));
  gw_memory_endpoint count = gw_endpoint_of_memory(out_pages, sizeof *out_pages);
  return gw_transfer_at(call, GW_DOWNLOAD, &count.base, job->page_count);
}

/* The size that the pages must stay under. Without a pin, writing the keys takes the workers longer
 * than the link takes to carry them, so the keys must shrink more to make up for the unpacking. */
static uint64_t most_packed_bytes(gw_endpoint *keys, gw_type type) {
  if (keys->bytes < WORTH_PACKING || gw_is_small(type)) return 0;
  void *pinned = gw_endpoint_pin(keys);
  gw_endpoint_unpin(keys, pinned);
  return pinned ? keys->bytes / 8 * 7 : keys->bytes / 2;
}

gw_status gw_write_back_sorted(gw_call *call, gw_endpoint *keys, gw_type type, uint64_t address,
                               gw_sort_workspace room) {
  unsigned size = (unsigned)gw_type_size(type);
  uint64_t room_pages = gw_min(room.bytes, most_packed_bytes(keys, type)) / sizeof(gw_key_page);
  if (!call->backend->pack || room_pages < 2)
    return gw_write_back(call, GW_DOWNLOAD, keys, address);
  gw_packing job = {.keys = address,
                    .count = keys->bytes / size,
                    .size = size,
                    .pages = room.address + sizeof(gw_key_page),
                    .most_pages = room_pages - 1,
                    .page_count = room.address};
  uint64_t pages = 0;
  GW_TRY(pack(call, &job, &pages));
  if (pages > job.most_pages) return gw_write_back(call, GW_DOWNLOAD, keys, address);
  unpacker self = {.base = {.bytes = pages * sizeof(gw_key_page), .write = unpack_pages},
                   .keys = keys,
                   .pinned = gw_endpoint_pin(keys),
                   .size = size};
  if (!self.pinned) {
    self.base.max_threads = keys->max_threads;
    self.base.may_block = keys->may_block;
  }
  call->expands_downloads = self.base.bytes < keys->bytes / 2;
  gw_status status = gw_write_back(call, GW_DOWNLOAD, &self.base, job.pages);
  call->expands_downloads = false;
  gw_endpoint_unpin(keys, self.pinned);
  return status;
}
