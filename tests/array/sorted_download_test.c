/* Keys that are packed for their way to the host arrive whole, whatever their order. */
#include "array/sorted_download.h"
#include "base/endpoint.h"
#include "support/devices.h"

#include <stdlib.h>
#include <string.h>

enum { BYTES = 24 * GW_MIB + 40, GUARD = 64 };

/* Each stretch has steps of its own width below `widths`, and some descend. With no widths
 * the keys are random. */
static void fill_keys(char *keys, size_t size, size_t widths) {
  uint64_t seed = size;
  uint64_t key = 0;
  for (size_t at = 0; at < BYTES; at += size) {
    uint64_t stretch = at / (300 * GW_KIB);
    uint64_t step = next_random(&seed);
    if (widths) step &= (UINT64_C(1) << stretch * 7 % widths) - 1;
    key += stretch / 10 % 3 ? step : -step;
    memcpy(keys + at, &key, size);
  }
}

/* Gives the bytes that crossed the link. */
static uint64_t download(const fixture *on, const char *keys, gw_type type, size_t misalignment,
                         bool pins) {
  gw_span resident = upload_span(on, keys, BYTES);
  char *memory = malloc(BYTES + 2 * GUARD);
  memset(memory, 0x5a, BYTES + 2 * GUARD);
  char *to = memory + GUARD - misalignment;
  gw_memory_endpoint host = gw_endpoint_of_memory(to, BYTES);
  if (!pins) host.base.pin = NULL;
  uint64_t before = gw_device_counter(on->device, GW_BYTES_DOWNLOADED);
  gw_call call;
  gw_place place;
  gw_sort_workspace room = {0, BYTES};
  assert_ok(gw_call_begin(&call, on->stream, GW_CALL_TRANSFERS));
  assert_ok(gw_call_operand(&call, resident, 1, "the keys", &place));
  assert_ok(gw_call_scratch(&call, room.bytes, &room.address));
  assert_ok(gw_call_end(&call, gw_write_back_sorted(&call, &host.base, type, place.address, room)));
  assert_true(memcmp(to, keys, BYTES) == 0 && to[-1] == 0x5a && to[BYTES] == 0x5a);
  free(memory);
  assert_ok(gw_buffer_close(resident.buffer));
  return gw_device_counter(on->device, GW_BYTES_DOWNLOADED) - before;
}

static void keys_arrive_whole_and_shrink_if_they_can(void **state) {
  const fixture *on = *state;
  char *keys = malloc(BYTES);
  for (gw_type type = GW_INT32; type <= GW_INT64; type++) {
    size_t size = gw_type_size(type);
    for (size_t widths = 2 * size; widths <= 8 * size; widths *= 4) {
      fill_keys(keys, size, widths);
      for (int route = 0; route < 3; route++) {
        bool pins = route < 2;
        uint64_t moved = download(on, keys, type, route == 1 ? size : 0, pins);
        bool packs = on->is_gpu && (pins || widths == 2 * size);
        assert_true(packs ? moved < 21 * GW_MIB : moved >= BYTES);
      }
    }
    fill_keys(keys, size, 0);
    assert_true(download(on, keys, type, 0, true) >= BYTES);
  }
  free(keys);
}

int main(void) {
  const struct CMUnitTest tests[] = {DEVICE_TEST(keys_arrive_whole_and_shrink_if_they_can)};
  return run_on_every_device(tests);
}
