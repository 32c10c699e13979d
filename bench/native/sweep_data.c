/* The sweep's rows for moving and ordering data through gangway.h.
 *
 * usage: sweep_data DEVICE LIBRARY_FOLDER SCRATCH_FILE warm|first COUNT...
 * It prints an operation, a count of ints, Gangway's seconds and the stock way's on each line. */
#include "array_calls.h"
#include "gangway.h"
#include "stock.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { TURNS = 4, ROW_BYTES = 500, PITCH = 1004, LARGEST_SORTED_ON_ONE_CORE = 1000000 };
static const double BRIEF_TURN = 1e-3, THOROUGH_TURN = 6e-3;

typedef struct operand {
  gw_array array;
  void *memory;
} operand;

static gw_device *device;
static gw_stream stream;
static bool is_gpu, is_first_call;
static stock_memory stock;
static array_runner *stock_arrays;
static const char *path;
static size_t count, bytes;
static void *pageable;
static operand input, output, ints, more_ints, pinned, storage;

static void require(const char *error) {
  if (!error) return;
  fprintf(stderr, "sweep_data: %s\n", error);
  exit(1);
}

static void check(gw_status status) {
  require(status == GW_OK ? NULL : gw_error_message());
}

static void finish(gw_status status) {
  check(status);
  check(gw_stream_wait(stream));
}

static const char *libc_allocate(size_t size, void **out_memory) {
  *out_memory = malloc(size);
  return *out_memory ? NULL : "out of memory";
}

static const char *libc_release(void *memory) {
  free(memory);
  return NULL;
}

static const char *libc_copy(stock_rows to, const void *from, size_t from_pitch) {
  for (size_t row = 0; row < to.count; row++)
    memcpy((char *)to.memory + row * to.pitch, (const char *)from + row * from_pitch, to.row_bytes);
  return NULL;
}

static const char *libc_fill(stock_rows to) {
  memset(to.memory, 1, to.row_bytes);
  return NULL;
}

static void stock_copy(void *to, const void *from) {
  require(stock.copy((stock_rows){to, 1, bytes, bytes}, from, bytes));
}

static void stock_call(array_call call) {
  require(stock_arrays(&(array_operands){call, GW_INT32, (int)count, 1, 0, input.memory,
                                         output.memory, ints.memory, more_ints.memory,
                                         storage.memory, storage.array.span.bytes, false}));
}

/* Each of these does its job by Gangway, or else the stock way. */

static void allocate(bool is_ours) {
  gw_buffer buffer;
  void *memory = NULL;
  if (is_ours) {
    check(gw_allocate(gw_device_scope(device), bytes, 0, &buffer));
    check(gw_buffer_close(buffer));
  } else {
    require(stock.allocate(bytes, &memory));
    require(stock.release(memory));
  }
}

static void upload_from(bool is_ours, const void *host) {
  is_ours ? finish(gw_upload(stream, output.array.span, host)) : stock_copy(output.memory, host);
}

static void download_to(bool is_ours, void *host) {
  is_ours ? check(gw_download(stream, host, input.array.span)) : stock_copy(host, input.memory);
}

static void upload(bool is_ours) {
  upload_from(is_ours, pageable);
}

static void download(bool is_ours) {
  download_to(is_ours, pageable);
}

static void upload_pinned(bool is_ours) {
  upload_from(is_ours, pinned.memory);
}

static void download_pinned(bool is_ours) {
  download_to(is_ours, pinned.memory);
}

static void upload_rows(bool is_ours) {
  size_t rows = bytes / PITCH;
  is_ours
      ? finish(gw_upload_rows(stream, output.array.span, (gw_rows){rows, ROW_BYTES, PITCH},
                              pageable, PITCH))
      : require(stock.copy((stock_rows){output.memory, rows, ROW_BYTES, PITCH}, pageable, PITCH));
}

static void download_rows(bool is_ours) {
  size_t rows = bytes / PITCH;
  is_ours
      ? check(gw_download_rows(stream, pageable, PITCH, input.array.span,
                               (gw_rows){rows, ROW_BYTES, PITCH}))
      : require(stock.copy((stock_rows){pageable, rows, ROW_BYTES, PITCH}, input.memory, PITCH));
}

static void copy(bool is_ours) {
  is_ours ? finish(gw_copy(stream, output.array.span, input.array.span))
          : stock_copy(output.memory, input.memory);
}

static void fill(bool is_ours) {
  is_ours ? finish(gw_fill(stream, output.array.span, 1, 1))
          : require(stock.fill((stock_rows){output.memory, 1, bytes, bytes}));
}

static void move_file(void *memory, bool writes) {
  void *host = is_gpu ? pageable : memory;
  if (is_gpu && writes) stock_copy(host, memory);
  int file = open(path, O_RDWR | O_CLOEXEC);
  ssize_t moved = writes ? pwrite(file, host, bytes, 0) : pread(file, host, bytes, 0);
  require(moved == (ssize_t)bytes && close(file) == 0 ? NULL : "the scratch file failed");
  if (is_gpu && !writes) stock_copy(memory, host);
}

static void write_file(bool is_ours) {
  is_ours ? check(gw_file_write(stream, gw_file_at(path), 0, input.array.span, NULL, NULL))
          : move_file(input.memory, true);
}

static void read_file(bool is_ours) {
  is_ours ? finish(gw_file_read(stream, output.array.span, gw_file_at(path), 0, NULL, NULL))
          : move_file(output.memory, false);
}

static void sum(bool is_ours) {
  is_ours ? check(gw_reduce(stream, input.array, GW_SUM, &(gw_number){0})) : stock_call(SUM);
}

static void scan(bool is_ours) {
  is_ours ? finish(gw_inclusive_scan(stream, input.array, output.array))
          : stock_call(INCLUSIVE_SCAN);
}

static void sort(bool is_ours) {
  is_ours ? finish(gw_sort(stream, input.array.span, GW_INT32)) : stock_call(SORT_KEYS);
}

static void sort_by_key(bool is_ours) {
  is_ours ? finish(gw_sort_by_key(stream, input.array, ints.array, GW_ASCENDING))
          : stock_call(SORT);
}

static void argsort(bool is_ours) {
  is_ours ? finish(gw_argsort(stream, input.array, GW_ASCENDING, more_ints.array))
          : stock_call(ARGSORT);
}

static void sort_host(bool is_ours) {
  if (is_ours) {
    check(gw_sort_host(device, pageable, count, GW_INT32, 0));
    return;
  }
  if (is_gpu) stock_copy(input.memory, pageable);
  stock_call(SORT_KEYS);
  if (is_gpu) stock_copy(pageable, input.memory);
}

static void draw_keys(void) {
  check(gw_fill_uniform(stream, input.array, 1, 0));
  download(true);
}

typedef struct operation {
  const char *name;
  void (*run)(bool is_ours);
  bool sorts;
} operation;

static const operation OPERATIONS[] = {
    {"allocate", allocate, false},
    {"upload", upload, false},
    {"download", download, false},
    {"upload pinned", upload_pinned, false},
    {"download pinned", download_pinned, false},
    {"upload spaced rows", upload_rows, false},
    {"download spaced rows", download_rows, false},
    {"device copy", copy, false},
    {"fill", fill, false},
    {"write a file", write_file, false},
    {"read a file", read_file, false},
    {"sum", sum, false},
    {"inclusive scan", scan, false},
    {"sort resident", sort, true},
    {"sort by key", sort_by_key, true},
    {"argsort", argsort, true},
    {"sort", sort_host, true},
};

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* The mean time of a call. Short calls go in batches, since reading the clock would count. */
static double turn(const operation *job, bool is_ours, double seconds) {
  double spent = 0;
  long calls = 0;
  for (double end = now() + seconds; calls == 0 || now() < end;) {
    long batch = job->sorts ? 1 : calls / 4 + 1;
    if (job->sorts) draw_keys();
    double start = now();
    for (long i = 0; i < batch; i++) job->run(is_ours);
    spent += now() - start;
    calls += batch;
  }
  return spent / (double)calls;
}

/* The sides take turns, and each one's best stands. */
static void race(const operation *job, int turns, double seconds, double times[2]) {
  for (int i = 0; i < 2 * turns; i++) {
    double time = turn(job, i % 2 == 0, seconds);
    if (i < 2 || time < times[i % 2]) times[i % 2] = time;
  }
}

static operand operand_of(size_t size, unsigned flags) {
  gw_buffer buffer;
  uint64_t address = 0;
  check(gw_allocate(gw_device_scope(device), size, flags, &buffer));
  check(gw_buffer_address(buffer, &address));
  return (operand){gw_array_of(gw_span_of(buffer, 0, size), GW_INT32), (void *)address};
}

static void sweep_size(void) {
  operand *arrays[] = {&input, &output, &ints, &more_ints, &pinned, &storage};
  for (size_t i = 0; i < 4; i++) *arrays[i] = operand_of(bytes, 0);
  pinned = operand_of(bytes, GW_PINNED);
  storage = operand_of(4 * bytes + (1 << 20), 0);
  require(libc_allocate(bytes, &pageable));
  memset(pageable, 1, bytes);
  for (size_t i = 0; i < sizeof OPERATIONS / sizeof *OPERATIONS; i++) {
    const operation *job = &OPERATIONS[i];
    if (job->sorts && !is_gpu && count > LARGEST_SORTED_ON_ONE_CORE) continue;
    double times[2];
    race(job, is_first_call ? 1 : TURNS, is_first_call ? 0 : BRIEF_TURN, times);
    if (!is_first_call && times[1] < 0.9 * times[0]) race(job, TURNS, THOROUGH_TURN, times);
    printf("%s\t%zu\t%g\t%g\n", job->name, count, times[0], times[1]);
  }
  free(pageable);
  for (size_t i = 0; i < 6; i++) check(gw_buffer_close(arrays[i]->array.span.buffer));
}

static void *symbol_in(const char *folder, const char *library, const char *name) {
  char file[PATH_MAX];
  snprintf(file, sizeof file, "%s/lib%s.so", folder, library);
  void *opened = dlopen(file, RTLD_NOW);
  void *symbol = opened ? dlsym(opened, name) : NULL;
  require(symbol ? NULL : dlerror());
  return symbol;
}

int main(int argc, char **argv) {
  require(argc > 5 ? NULL : "too few arguments");
  check(gw_device_named(argv[1], &device));
  stream = gw_default_stream(device);
  is_gpu = gw_device_describe(device)->kind == GW_DEVICE_CUDA;
  stock = is_gpu ? *(stock_memory *)symbol_in(argv[2], "stock", "stock_memory_calls")
                 : (stock_memory){libc_allocate, libc_release, libc_copy, libc_fill};
  stock_arrays =
      (array_runner *)symbol_in(argv[2], is_gpu ? "cub_calls" : "std_calls", "run_array_call");
  path = argv[3];
  is_first_call = strcmp(argv[4], "first") == 0;
  for (int i = 5; i < argc; i++) {
    count = strtoul(argv[i], NULL, 10);
    bytes = count * sizeof(int);
    sweep_size();
  }
  return 0;
}
