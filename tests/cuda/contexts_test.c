/* Which GPUs get a context, as the driver itself tells. It needs a process that has used none. */
#include "cuda/driver.h"
#include "support/devices.h"

#include <stdlib.h>

static unsigned started_contexts(unsigned gpus) {
  CUresult (*get_state)(CUdevice device, unsigned *out_flags, int *out_is_active) = NULL;
  assert_ok(gw_driver_find("cuDevicePrimaryCtxGetState", 7000, (void *)&get_state));
  unsigned started = 0;
  for (unsigned ordinal = 0; ordinal < gpus; ordinal++) {
    CUdevice device = 0;
    int is_active = 0;
    assert_int_equal(gw_driver.DeviceGet(&device, (int)ordinal), CUDA_SUCCESS);
    assert_int_equal(get_state(device, &(unsigned){0}, &is_active), CUDA_SUCCESS);
    started |= (unsigned)is_active << ordinal;
  }
  return started;
}

static void use(unsigned index) {
  gw_device *device = NULL;
  gw_buffer buffer;
  int keys[] = {2, 1};
  assert_ok(gw_device_at((int)index, &device));
  assert_ok(gw_allocate(gw_device_scope(device), 4, GW_ZEROED, &buffer));
  assert_ok(gw_sort_host(device, keys, 2, GW_INT32, GW_SORT_ON_DEVICE));
  assert_ok(gw_buffer_close(buffer));
}

static void only_the_gpu_that_is_used_gets_a_context(void **state) {
  unsigned gpus = (unsigned)gw_device_count() - 1;
  if (!gpus) skip();
  char *report = NULL;
  assert_ok(gw_report(&report));
  free(report);
  use(gpus); /* the CPU */
  assert_int_equal(started_contexts(gpus), 0);
  use(gpus - 1);
  assert_int_equal(started_contexts(gpus), (1U << gpus) / 2);
  CUcontext current = NULL;
  assert_int_equal(gw_driver.CtxGetCurrent(&current), CUDA_SUCCESS);
  assert_null(current);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(only_the_gpu_that_is_used_gets_a_context)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
