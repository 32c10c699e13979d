/* Sorted keys differ little from their neighbours, so a GPU packs the differences into pages for
 * the trip to the host. Any keys of 4 or 8 bytes come back exactly. Also compiled as CUDA.
 *
 * The keys are taken as rows of 32 bytes, and each lane of a row is compared with the same lane of
 * the row before, so that vector instructions can unpack them. Each lane packs its differences in
 * its own words, lowest bits first. A page says where it belongs, so pages may come in any order.
 */
#ifndef GW_BACKEND_KEY_PAGES_H
#define GW_BACKEND_KEY_PAGES_H

#include "backend/element_kinds.h"

enum {
  GW_KEY_ROW_BYTES = 32,
  GW_PACKED_ROWS = 126,     /* which makes a page 4,096 bytes */
  GW_MOST_PAGE_ROWS = 1024, /* of keys, so that they fit on a stack */
  GW_SEGMENT_ROWS = 8192,   /* whose differences all get one number of bits */
};

typedef struct gw_key_page {
  uint64_t first_row;
  uint32_t rows, bits;
  uint32_t descends; /* the differences are to be subtracted */
  uint32_t unused[3];
  uint64_t words[1 + GW_PACKED_ROWS][GW_KEY_ROW_BYTES / 8]; /* the first row is of plain keys */
} gw_key_page;

typedef struct gw_packing {
  uint64_t keys, count;
  unsigned size; /* of a key */
  uint64_t pages, most_pages;
  /* The address of a zeroed uint64_t, which gets the number of pages. If that is too many, the
   * pages are of no use. */
  uint64_t page_count;
} gw_packing;

GW_HOST_DEVICE uint64_t gw_rows_of_keys(const gw_packing *job) {
  return (job->count * job->size + GW_KEY_ROW_BYTES - 1) / GW_KEY_ROW_BYTES;
}

/* The last key also fills the rest of the last row. */
GW_HOST_DEVICE uint64_t gw_key_in_row(const gw_packing *job, unsigned size, uint64_t row,
                                      unsigned lane) {
  uint64_t index = row * (GW_KEY_ROW_BYTES / size) + lane;
  index = index < job->count ? index : job->count - 1;
  return size == 4 ? ((const uint32_t *)job->keys)[index] : ((const uint64_t *)job->keys)[index];
}

GW_HOST_DEVICE uint64_t gw_key_step(const gw_packing *job, unsigned size, uint64_t row,
                                    unsigned lane, bool descends) {
  uint64_t rise = gw_key_in_row(job, size, row, lane) - gw_key_in_row(job, size, row - 1, lane);
  uint64_t step = descends ? 0 - rise : rise;
  return size == 4 ? (uint32_t)step : step;
}

/* What a segment's pages have in common. */
typedef struct gw_segment {
  uint64_t first_row;
  uint32_t rows, bits, page_rows, pages;
  bool descends;
} gw_segment;

GW_HOST_DEVICE gw_segment gw_segment_at(const gw_packing *job, uint64_t number) {
  uint64_t first_row = number * GW_SEGMENT_ROWS;
  uint64_t left = gw_rows_of_keys(job) - first_row;
  gw_segment segment = {
      first_row, left < GW_SEGMENT_ROWS ? (uint32_t)left : (uint32_t)GW_SEGMENT_ROWS, 0, 0, 0,
      false};
  return segment;
}

/* `rises` and `falls` have each bit that is set in any of the segment's steps up, or down. */
GW_HOST_DEVICE void gw_choose_packing(gw_segment *segment, unsigned size, uint64_t rises,
                                      uint64_t falls) {
  segment->descends = falls < rises;
  for (uint64_t used = segment->descends ? falls : rises; used; used >>= 1) segment->bits++;
  uint32_t rows = 1 + GW_PACKED_ROWS * 8 * size / (segment->bits ? segment->bits : 1);
  segment->page_rows = rows < GW_MOST_PAGE_ROWS ? rows : (uint32_t)GW_MOST_PAGE_ROWS;
  segment->pages = (segment->rows + segment->page_rows - 1) / segment->page_rows;
}

/* Writes one word of a segment's page, counted from its row of plain keys. */
GW_HOST_DEVICE void gw_pack_word(const gw_packing *job, unsigned size, const gw_segment *segment,
                                 uint32_t page_number, uint32_t word, gw_key_page *page) {
  uint32_t skipped = page_number * segment->page_rows;
  uint32_t left = segment->rows - skipped;
  uint32_t rows = left < segment->page_rows ? left : segment->page_rows;
  uint64_t first_row = segment->first_row + skipped;
  unsigned lanes = GW_KEY_ROW_BYTES / size;
  uint32_t bits = segment->bits;
  uint64_t value = word < lanes ? gw_key_in_row(job, size, first_row, word) : 0;
  if (word >= lanes && bits) {
    uint32_t low = (word / lanes - 1) * 8 * size;
    for (uint32_t i = low / bits; i * bits < low + 8 * size && i + 1 < rows; i++) {
      uint64_t step = gw_key_step(job, size, first_row + i + 1, word % lanes, segment->descends);
      value |= i * bits < low ? step >> (low - i * bits) : step << (i * bits - low);
    }
  }
  if (size == 4) {
    ((uint32_t *)page->words)[word] = (uint32_t)value;
  } else {
    ((uint64_t *)page->words)[word] = value;
  }
  if (word) return;
  page->first_row = first_row;
  page->rows = rows;
  page->bits = bits;
  page->descends = segment->descends;
}

#endif
