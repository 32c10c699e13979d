/* A device that is lost. */
#include "support/devices.h"

enum { ILLEGAL_ADDRESS = 700, LAUNCH_FAILED = 719 };

static void a_lost_device_keeps_its_first_cause_and_still_closes(void **state) {
  gw_device *device = NULL;
  gw_buffer buffer;
  assert_ok(gw_device_named("cuda:1", &device));
  gw_stream stream = gw_default_stream(device);
  assert_ok(gw_allocate(gw_device_scope(device), 4, 0, &buffer));
  assert_ok(gw_fill(stream, gw_span_of(buffer, 0, 4), 0, 1));
  driver_double()->lose_devices(ILLEGAL_ADDRESS);
  assert_fails(gw_stream_wait(stream), GW_DEVICE_LOST, "cuStreamSynchronize");
  driver_double()->lose_devices(LAUNCH_FAILED);
  assert_fails(gw_fill(stream, gw_span_of(buffer, 0, 4), 0, 1), GW_DEVICE_LOST,
               "cuStreamSynchronize");
  assert_int_equal(gw_error_code(), ILLEGAL_ADDRESS);
  assert_ok(gw_buffer_close(buffer));
  driver_double()->lose_devices(0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      DEVICE_TEST(a_lost_device_keeps_its_first_cause_and_still_closes),
  };
  return run_on_every_device(tests);
}
