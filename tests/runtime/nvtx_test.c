/* Runs under the profiler in doubles/nvtx_tool.c. */
#include "support/kernels.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *ranges;

/* Those since the last check. */
static void assert_ranges(const char *expected) {
  assert_string_equal(ranges, expected);
  *ranges = '\0';
}

static void copies_are_ranges_with_their_sizes(void **state) {
  const fixture *on = *state;
  int values[16] = {0};
  gw_span from = upload_span(on, values, sizeof values);
  gw_span to = new_span(on, sizeof values, 0);
  assert_ok(gw_copy(on->stream, to, from));
  assert_ok(gw_download(on->stream, values, part_of(to, 0, 8)));
  assert_ranges("[upload 64][copy 64][download 8]");
}

static void compiles_launches_and_replays_are_ranges(void **state) {
  const fixture *on = *state;
  char compile[64];
  snprintf(compile, sizeof compile, "[compile program.cu %zu]", strlen(SIMPLE_KERNELS));
  gw_program program = compile_text(on, SIMPLE_KERNELS);
  assert_ranges(compile);

  gw_span values = new_span(on, 64, GW_ZEROED);
  gw_recording recording;
  assert_ok(launch_add_to(on->stream, program, values, 1));
  assert_ok(gw_recording_create(on->scope, &recording));
  assert_ok(launch_add_to(gw_recording_stream(recording), program, values, 1));
  assert_ok(gw_replay(on->stream, recording));
  assert_ranges("[launch add_to 0][record add_to 0][replay 0]");
}

static void sorts_and_array_operations_are_ranges(void **state) {
  const fixture *on = *state;
  int32_t keys[] = {3, 1, 2};
  gw_array array = {new_span(on, 64, 0), GW_INT32};
  assert_ok(gw_fill_uniform(on->stream, array, 1, 0));
  assert_ok(gw_sort(on->stream, array.span, array.type));
  assert_ok(gw_inclusive_scan(on->stream, array, array));
  assert_ok(gw_sort_host(on->device, keys, 3, GW_INT32, 0));
  assert_ranges("[random 64][sort 64][scan 64][sort 12]");
}

static void a_failure_still_ends_its_range(void **state) {
  const fixture *on = *state;
  gw_span to = new_span(on, 64, 0);
  assert_int_equal(gw_file_read(on->stream, to, gw_file_at("no/such/file"), 0, NULL, NULL),
                   GW_IO_ERROR);
  assert_ranges("[read no/such/file 64]");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      DEVICE_TEST(copies_are_ranges_with_their_sizes),
      DEVICE_TEST(compiles_launches_and_replays_are_ranges),
      DEVICE_TEST(sorts_and_array_operations_are_ranges),
      DEVICE_TEST(a_failure_still_ends_its_range),
  };
  void *tool = dlopen(getenv("NVTX_INJECTION64_PATH"), RTLD_NOW);
  ranges = tool ? dlsym(tool, "nvtx_tool_log") : NULL;
  return ranges ? run_with_fresh_cache(tests, GW_COUNT_OF(tests)) : EXIT_FAILURE;
}
