/* Devices are found once in a process, so each case runs in a child. */
#include "support/check.h"
#include "support/files.h"

#include "cuda/presence.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void assert_in_child(const char *setting, const char *value, bool (*holds)(void)) {
  pid_t child = fork();
  if (child == 0) {
    setenv(setting, value, 1);
    _exit(!holds());
  }
  int status = -1;
  waitpid(child, &status, 0);
  assert_int_equal(status, 0);
}

static bool best_is(const char *name) {
  gw_device *device = NULL;
  return gw_device_best(&device) == GW_OK && strcmp(gw_device_describe(device)->name, name) == 0;
}

static bool report_has(const char *part) {
  char *report = NULL;
  bool found = gw_report(&report) == GW_OK && strstr(report, part);
  free(report);
  return found;
}

static bool first_gpu_is_best(void) {
  return best_is("cuda:0") && gw_device_count() == 3 && report_has("CUDA driver: CUDA 99.0, /");
}

static bool cpu_is_best_without_the_driver(void) {
  return best_is("cpu") && !dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD) &&
         gw_device_prefer("cuda:1") == GW_OK && best_is("cuda:1");
}

static bool best_fails_naming_the_setting(void) {
  gw_device *device = NULL;
  return gw_device_best(&device) != GW_OK && strstr(gw_error_message(), "GANGWAY_DEVICE");
}

static void the_setting_chooses_the_device(void **state) {
  assert_in_child("GANGWAY_DEVICE", "", first_gpu_is_best);
  assert_in_child("GANGWAY_DEVICE", "cpu", cpu_is_best_without_the_driver);
  assert_in_child("GANGWAY_DEVICE", "cuda:2", best_fails_naming_the_setting);
  assert_in_child("GANGWAY_DEVICE", "cuda:-1", best_fails_naming_the_setting);
}

/* The machine's own hardware decides between the two outcomes. */
static bool has_no_gpu_because(const char *reason) {
  return gw_device_count() == 1 && report_has(reason) &&
         (gw_gpu_is_present("") ? best_fails_naming_the_setting() : best_is("cpu"));
}

static bool driver_is_too_old(void) {
  return has_no_gpu_because("supports only CUDA 11.8. Install");
}

static bool driver_does_not_start(void) {
  return has_no_gpu_because("cuInit failed");
}

static void an_unusable_driver_is_explained(void **state) {
  assert_in_child("CUDA_DOUBLE_VERSION", "11080", driver_is_too_old);
  assert_in_child("CUDA_DOUBLE_INIT_ERROR", "803", driver_does_not_start);
}

#if GW_WITH_CUBLAS
static bool cublas_is_12(void) {
  return report_has("/doubles/libcublas.so.12");
}

static bool cublas_is_13(void) {
  return report_has("/doubles/libcublas.so.13");
}

static void libraries_are_no_newer_than_the_driver_and_the_gpus(void **state) {
  assert_in_child("CUDA_DOUBLE_VERSION", "12090", cublas_is_12);
  assert_in_child("CUDA_DOUBLE_VERSION", "13000", cublas_is_13);
  assert_in_child("CUDA_DOUBLE_MAJOR", "7", cublas_is_12);
}
#endif

static void a_gpu_is_noticed_without_a_driver(void **state) {
  unsetenv("CUDA_VISIBLE_DEVICES");
  write_text(*state, "sys/bus/pci/devices/0/vendor", "0x10de\n");
  write_text(*state, "sys/bus/pci/devices/0/class", "0x040300\n");
  write_text(*state, "sys/bus/pci/devices/1/vendor", "0x8086\n");
  write_text(*state, "sys/bus/pci/devices/1/class", "0x030000\n");
  assert_false(gw_gpu_is_present(*state));
  write_text(*state, "sys/bus/pci/devices/0/class", "0x030200\n");
  assert_true(gw_gpu_is_present(*state));
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  assert_false(gw_gpu_is_present(*state));
}

static void a_gpu_is_noticed_in_wsl2_and_on_a_jetson(void **state) {
  static const char *const SIGNS[] = {"usr/lib/wsl/lib/libcuda.so.1", "dev/nvgpu/igpu0/ctrl"};
  unsetenv("CUDA_VISIBLE_DEVICES");
  for (int i = 0; i < 2; i++) {
    char root[PATH_MAX];
    snprintf(root, sizeof root, "%s/%d", (char *)*state, i);
    assert_int_equal(mkdir(root, 0700), 0);
    assert_false(gw_gpu_is_present(root));
    write_text(root, SIGNS[i], "");
    assert_true(gw_gpu_is_present(root));
  }
}

int main(void) {
  unsetenv("GANGWAY_DEVICE");
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_setting_chooses_the_device),
      cmocka_unit_test(an_unusable_driver_is_explained),
#if GW_WITH_CUBLAS
      cmocka_unit_test(libraries_are_no_newer_than_the_driver_and_the_gpus),
#endif
      cmocka_unit_test_setup_teardown(a_gpu_is_noticed_without_a_driver, create_folder,
                                      remove_folder),
      cmocka_unit_test_setup_teardown(a_gpu_is_noticed_in_wsl2_and_on_a_jetson, create_folder,
                                      remove_folder),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
