/* Reads, writes and appends. */
#include "faults/scenario.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DATA "data.bin"
#define LARGE (16 * GW_MIB)

/* After a failure of fsync, only another open file can try again. A flush can spare no call. */
static gw_status open_and_flush(gw_scope scope) {
  gw_file file;
  GW_TRY(gw_file_open(scope, DATA, GW_FILE_READ, &file));
  bool had_struck = fault_has_struck();
  GW_TRY(gw_file_flush(file));
  EXPECT(fault_has_struck() == had_struck || strcmp(failed_call(), "close") == 0);
  return GW_OK;
}

static void small_files(const stage *on) {
  WITHOUT_FAULTS(unlink(DATA));
  gw_span span = span_with(on, "abcdefgh", 8);
  gw_file file;
  STEP(gw_file_open(on->scope, DATA, GW_FILE_READ | GW_FILE_WRITE, &file));
  STEP(gw_file_write(on->stream, file, 0, span, &(gw_file_options){.swap_width = 2}, NULL));
  STEP(gw_file_append(on->stream, file, span_part(span, 0, 3), NULL, NULL));
  STEP(gw_file_append((gw_stream){0}, gw_file_at(DATA), span_part(span, 3, 2), NULL, NULL));
  STEP(open_and_flush(on->scope));
  uint64_t size = 0;
  STEP(gw_file_size(gw_file_at(DATA), &size));
  EXPECT(size == 13);
  STEP(gw_file_read((gw_stream){0}, span, file, 5, NULL, NULL));
  STEP(gw_file_close(file));
  EXPECT(span_holds(on, span, "ehgabcde"));
}

static void drop_from_page_cache(void) {
  int file = open(DATA, O_RDONLY | O_CLOEXEC);
  EXPECT(file >= 0 && fdatasync(file) == 0 && posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED) == 0);
  close(file);
}

static void write_and_read(const stage *on, uint64_t bytes, bool is_cold, gw_file_route *route) {
  WITHOUT_FAULTS(unlink(DATA));
  gw_span from;
  gw_span to;
  WITHOUT_FAULTS(from = span_with(on, sample, bytes));
  WITHOUT_FAULTS(to = allocate_span(on, bytes, 0));
  gw_file_result done;
  STEP(gw_file_write(on->stream, gw_file_at(DATA), 0, from, NULL, &done));
  if (is_cold) WITHOUT_FAULTS(drop_from_page_cache());
  STEP(gw_file_read(on->stream, to, gw_file_at(DATA), 0, NULL, &done));
  *route = done.route;
  stop_faults();
  EXPECT(span_holds(on, to, sample));
}

static void large_file(const stage *on) {
  gw_file_route route;
  write_and_read(on, LARGE / 2, false, &route);
}

/* The swap makes every device use a staging buffer. */
static void staged_append(const stage *on) {
  WITHOUT_FAULTS(unlink(DATA));
  gw_span span = span_with(on, "abcd", 4);
  gw_file_result done;
  STEP(gw_file_append(on->stream, gw_file_at(DATA), span, &(gw_file_options){.swap_width = 4},
                      &done));
  EXPECT(done.offset == 0);
  STEP(gw_file_read(on->stream, span, gw_file_at(DATA), 0, NULL, NULL));
  EXPECT(span_holds(on, span, "dcba"));
}

static void cold_file(const stage *on) {
  gw_file_route route;
  write_and_read(on, LARGE, true, &route);
}

static bool has_direct_io(void) {
  int file = open(DATA, O_RDONLY | O_DIRECT | O_CLOEXEC);
  return file >= 0 && close(file) == 0;
}

static void gpudirect(const stage *on) {
  gw_file_route route;
  EXPECT(putenv((char *)"GANGWAY_GPUDIRECT=on") == 0);
  write_and_read(on, 8 * GW_KIB, false, &route);
  unsetenv("GANGWAY_GPUDIRECT");
  bool has_no_driver = !GW_WITH_CUFILE || strcmp(failed_call(), "cuFileDriverOpen") == 0;
  EXPECT(route == GW_FILE_GPUDIRECT || fault_has_struck() || has_no_driver || !has_direct_io());
  EXPECT(access("cufile.log", F_OK) != 0);
}

static void write_file(const char *name, const char *bytes, size_t count) {
  int file = open(name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  EXPECT(file >= 0 && write(file, bytes, count) == (ssize_t)count && close(file) == 0);
}

static void tensor_files(const stage *on) {
  static const char SAFETENSORS[] =
      "\x4e\0\0\0\0\0\0\0{\"__metadata__\":{\"k\":\"v\"},"
      "\"x\":{\"dtype\":\"U8\",\"shape\":[1],\"data_offsets\":[0,1]}}x";
  WITHOUT_FAULTS(write_file(DATA, SAFETENSORS, sizeof SAFETENSORS - 1));
  gw_tensor_index *index = NULL;
  STEP(gw_safetensors_index(gw_file_at(DATA), &index));
  EXPECT(index->count == 1 && index->metadata_count == 1);
  gw_tensor_index_free(index);

  gw_span span = span_with(on, "abcdef", 6);
  static const uint64_t SHAPE[] = {2, 3};
  STEP(gw_npy_write(on->stream, DATA, span, GW_DTYPE_INT8, 2, SHAPE));
  STEP(gw_npy_index(gw_file_at(DATA), &index));
  gw_tensor tensor = index->tensors[0];
  gw_tensor_index_free(index);
  tensor.shape = SHAPE;
  tensor.is_fortran_order = true;
  STEP(gw_tensor_read(on->stream, span, gw_file_at(DATA), &tensor));
  EXPECT(span_holds(on, span, "acebdf"));
  tensor.dtype = GW_DTYPE_UINT8;
  gw_span wide = span_with(on, "............", 12);
  STEP(gw_tensor_read_values(on->stream, wide, gw_file_at(DATA), &tensor));
  EXPECT(span_holds(on, wide, "a\0c\0e\0b\0d\0f\0"));
}

const scenario FILE_SCENARIOS[] = {
    SCENARIO(tensor_files, 0),
    SCENARIO(small_files, 0),
    SCENARIO(staged_append, 0),
    SCENARIO(large_file, HEAVY),
    SCENARIO(cold_file, HEAVY | SLOW),
    SCENARIO(gpudirect, DOUBLE_ONLY),
    {0},
};
