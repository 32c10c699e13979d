/* OpenBLAS is opened once in a process, so each case runs in a child. */
#include "gangway/blas_routines.h"

#include "blas/vendor.h"
#include "support/check.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIDE = 3000, CALLERS = 4, EXIT_STATUS = 42 };

static gw_blas blas;

static int status_of_child(int (*work)(void)) {
  pid_t child = fork();
  if (child == 0) _exit(work());
  int status = -1;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static gw_span zeros_on_the_cpu(uint64_t count) {
  gw_device *cpu = NULL;
  gw_buffer buffer = {0};
  if (gw_device_named("cpu", &cpu) != GW_OK || gw_blas_start(cpu) != GW_OK ||
      gw_allocate(gw_device_scope(cpu), count * sizeof(float), GW_ZEROED, &buffer) != GW_OK)
    abort();
  blas.stream = gw_default_stream(cpu);
  return gw_span_of(buffer, 0, count * sizeof(float));
}

static void *multiply_for_ever(void *matrices) {
  const gw_span *span = matrices;
  float one = 1;
  while (gw_sgemm(&blas, GW_OP_N, GW_OP_N, SIDE, SIDE, SIDE, GW_ON_HOST(one), span[0], SIDE,
                  span[0], SIDE, GW_ON_HOST(one), span[1], SIDE) == GW_OK)
    continue;
  abort();
}

static int handler_pipe;

static void note_handler(void) {
  if (write(handler_pipe, "x", 1) != 1) abort();
}

static int exit_during_a_product(void) {
  static gw_span matrices[2];
  pthread_t thread;
  atexit(note_handler);
  for (int i = 0; i < 2; i++) matrices[i] = zeros_on_the_cpu((uint64_t)SIDE * SIDE);
  if (pthread_create(&thread, NULL, multiply_for_ever, matrices) != 0) abort();
  usleep(50000);
  exit(EXIT_STATUS);
}

static void an_exit_during_a_routine_keeps_its_status_and_handlers(void **state) {
  int ends[2];
  char mark = 0;
  assert_int_equal(pipe(ends), 0);
  handler_pipe = ends[1];
  assert_int_equal(status_of_child(exit_during_a_product), EXIT_STATUS);
  close(ends[1]);
  assert_int_equal(read(ends[0], &mark, 1), 1);
  close(ends[0]);
}

static int threads_under_a_limit_of_one(void) {
  setenv("GANGWAY_THREADS", "1", 1);
  zeros_on_the_cpu(1);
  int (*get_threads)(void) = NULL;
  if (gw_library_symbol(&gw_openblas_library, "openblas_get_num_threads", (void *)&get_threads))
    abort();
  return get_threads();
}

static void openblas_keeps_to_the_cores_that_gangway_may_use(void **state) {
  assert_int_equal(status_of_child(threads_under_a_limit_of_one), 1);
}

typedef struct caller {
  pthread_t thread;
  gw_blas blas;
  gw_span x;
  float company;
} caller;

static void *call_once(void *context) {
  caller *self = context;
  if (gw_sdot(&self->blas, 1, self->x, 1, self->x, 1, GW_ON_HOST(self->company)) != GW_OK) abort();
  return NULL;
}

static int most_callers_in_a_serial_build(void) {
  const char *path = getenv("SERIAL_BLAS");
  setenv("GANGWAY_OPENBLAS", path ? path : "SERIAL_BLAS", 1);
  gw_span x = zeros_on_the_cpu(1);
  gw_device *cpu = NULL;
  caller callers[CALLERS] = {0};
  if (gw_device_named("cpu", &cpu) != GW_OK) abort();
  for (caller *one = callers; one < callers + CALLERS; one++) {
    one->x = x;
    if (gw_stream_create(gw_device_scope(cpu), GW_INDEPENDENT, &one->blas.stream) != GW_OK ||
        pthread_create(&one->thread, NULL, call_once, one) != 0)
      abort();
  }
  float most = 0;
  for (caller *one = callers; one < callers + CALLERS; one++) {
    pthread_join(one->thread, NULL);
    if (one->company > most) most = one->company;
  }
  return (int)most;
}

static void a_single_threaded_build_gets_one_caller_at_a_time(void **state) {
  assert_int_equal(status_of_child(most_callers_in_a_serial_build), 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_exit_during_a_routine_keeps_its_status_and_handlers),
      cmocka_unit_test(openblas_keeps_to_the_cores_that_gangway_may_use),
      cmocka_unit_test(a_single_threaded_build_gets_one_caller_at_a_time),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
