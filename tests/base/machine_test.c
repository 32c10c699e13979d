#include "support/check.h"
#include "support/files.h"

#include "base/machine.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>

static gw_cgroup_limits limits_under(const char *root, const char *membership) {
  char path[PATH_MAX];
  write_text(root, "membership", membership);
  snprintf(path, sizeof path, "%s/membership", root);
  gw_cgroup_limits limits;
  assert_ok(gw_cgroup_read(path, root, &limits));
  return limits;
}

static void v2_takes_the_tightest_ancestor(void **state) {
  write_text(*state, "pod/cpu.max", "250000 100000\n");
  write_text(*state, "pod/memory.max", "max\n");
  write_text(*state, "pod/job/cpu.max", "max 100000\n");
  write_text(*state, "pod/job/memory.max", "1073741824\n");
  gw_cgroup_limits limits = limits_under(*state, "0::/pod/job\n");
  assert_int_equal(limits.cores, 3);
  assert_int_equal(limits.memory_bytes, 1073741824);
}

static void v2_in_a_container_reads_the_root(void **state) {
  write_text(*state, "cpu.max", "50000 100000\n");
  assert_int_equal(limits_under(*state, "0::/\n").cores, 1);
}

static void v1_in_a_container_finds_limits_above_the_named_group(void **state) {
  write_text(*state, "cpu,cpuacct/cpu.cfs_quota_us", "400000\n");
  write_text(*state, "cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write_text(*state, "memory/memory.limit_in_bytes", "4096\n");
  gw_cgroup_limits limits = limits_under(*state, "4:memory:/docker/a\n3:cpu,cpuacct:/docker/a\n");
  assert_int_equal(limits.cores, 4);
  assert_int_equal(limits.memory_bytes, 4096);
}

static void no_quota_means_no_limit(void **state) {
  write_text(*state, "cpu/cpu.cfs_quota_us", "-1\n");
  write_text(*state, "cpu/cpu.cfs_period_us", "100000\n");
  assert_int_equal(limits_under(*state, "3:cpu:/\nnonsense\n").cores, UINT64_MAX);
}

static void cores_follow_the_affinity_mask(void **state) {
  cpu_set_t one_core;
  CPU_ZERO(&one_core);
  CPU_SET((size_t)sched_getcpu(), &one_core);
  assert_int_equal(sched_setaffinity(0, sizeof one_core, &one_core), 0);
  assert_int_equal(gw_machine_cores(), 1);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, create_folder, remove_folder)

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_FOLDER(v2_takes_the_tightest_ancestor),
      IN_FOLDER(v2_in_a_container_reads_the_root),
      IN_FOLDER(v1_in_a_container_finds_limits_above_the_named_group),
      IN_FOLDER(no_quota_means_no_limit),
      cmocka_unit_test(cores_follow_the_affinity_mask),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
