/* .npy and .safetensors: what real writers produce, what must be refused, and random damage. */
#include "file/disk.h"

#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

typedef gw_status (*indexer)(gw_file file, gw_tensor_index **out_index);

typedef struct image {
  char bytes[1 << 18];
  size_t size;
} image;

static image file;

static void add(const void *bytes, size_t count) {
  memcpy(file.bytes + file.size, bytes, count);
  file.size += count;
}

static void put(const char *magic, size_t magic_bytes, size_t length_bytes, const char *header,
                size_t data_bytes) {
  uint64_t length = strlen(header);
  file.size = 0;
  add(magic, magic_bytes);
  add(&length, length_bytes);
  add(header, length);
  add(sample(), data_bytes);
  put_file(DATA, file.bytes, file.size);
}

static void put_npy(char version, const char *header, size_t data_bytes) {
  put((char[]){'\x93', 'N', 'U', 'M', 'P', 'Y', version, 0}, 8, version == 1 ? 2 : 4, header,
      data_bytes);
}

static void put_safetensors(const char *header, size_t data_bytes) {
  put("", 0, 8, header, data_bytes);
}

static gw_tensor_index *index_of(indexer read) {
  gw_tensor_index *index = NULL;
  assert_ok(read(AT_DATA, &index));
  return index;
}

static void assert_reads_as(const fixture *on, const gw_tensor *tensor, const void *expected) {
  gw_span span = new_span(on, tensor->bytes, 0);
  assert_ok(gw_tensor_read(on->stream, span, AT_DATA, tensor));
  assert_span_holds(on, span, expected);
}

static void assert_widens(const fixture *on, const gw_tensor *tensor, size_t size,
                          const char *narrow) {
  char *wide = calloc(tensor->bytes + 1, 2);
  assert_non_null(wide);
  for (size_t i = 0; i < tensor->bytes; i++) wide[2 * i - (i & (size - 1))] = narrow[i];
  gw_span span = new_span(on, 2 * tensor->bytes, 0);
  assert_ok(gw_tensor_read_values(on->stream, span, AT_DATA, tensor));
  assert_span_holds(on, span, wide);
  free(wide);
}

static void assert_refused(indexer read, int error, const char *reason) {
  gw_tensor_index *index = NULL;
  assert_errno(read(AT_DATA, &index), error, reason);
  assert_null(index);
}

typedef struct npy_type {
  const char *code;
  gw_dtype dtype;
  size_t size, number_size;
} npy_type;

static void check_layout(const fixture *on, npy_type type, const size_t n[3], bool is_big_endian,
                         bool is_fortran) {
  char header[200];
  snprintf(header, sizeof header,
           "{'descr': '%c%s', 'fortran_order': %s, 'shape': (%zu, %zu, 1, %zu), }  \n",
           is_big_endian ? '>' : '<', type.code, is_fortran ? "True" : "False", n[0], n[1], n[2]);
  size_t count = n[0] * n[1] * n[2];
  put_npy((char)(1 + count % 3), header, count * type.size);
  static char expected[sizeof file.bytes];
  for (size_t i = 0; i < count; i++) {
    size_t x = i / n[2] / n[1];
    size_t y = i / n[2] % n[1];
    size_t stored = is_fortran ? x + n[0] * (y + n[1] * (i % n[2])) : i;
    for (size_t byte = 0; byte < type.size; byte++)
      expected[i * type.size + byte] =
          sample()[stored * type.size + (is_big_endian ? byte ^ (type.number_size - 1) : byte)];
  }
  gw_tensor_index *index = index_of(gw_npy_index);
  assert_int_equal(index->tensors->dtype, type.dtype);
  assert_int_equal(index->tensors->rank, 4);
  assert_int_equal(index->tensors->shape[3], n[2]);
  assert_int_equal(index->tensors->bytes, count * type.size);
  assert_reads_as(on, index->tensors, expected);
  if (type.code[0] == 'u') assert_widens(on, index->tensors, type.size, expected);
  gw_tensor_index_free(index);
}

static void every_width_is_read_in_every_layout(void **state) {
  static const npy_type TYPES[] = {
      {"u1", GW_DTYPE_UINT8, 1, 1},       {"u4", GW_DTYPE_UINT32, 4, 4},
      {"f2", GW_DTYPE_FLOAT16, 2, 2},     {"f4", GW_DTYPE_FLOAT32, 4, 4},
      {"i8", GW_DTYPE_INT64, 8, 8},       {"c8", GW_DTYPE_COMPLEX64, 8, 4},
      {"c16", GW_DTYPE_COMPLEX128, 16, 8}};
  static const size_t SHAPES[][3] = {{5, 7, 11}, {37, 1, 301}, {1, 9, 1},
                                     {3, 0, 2},  {1, 1, 1},    {5, 1, 2}};
  for (size_t type = 0; type < GW_COUNT_OF(TYPES); type++)
    for (size_t shape = 0; shape < GW_COUNT_OF(SHAPES); shape++)
      for (int layout = 0; layout < 4; layout++)
        check_layout(*state, TYPES[type], SHAPES[shape], layout & 1, layout & 2);
}

static void a_large_tensor_is_widened_in_pieces(void **state) {
  const fixture *on = *state;
  put_file(DATA, sample(), LARGE);
  gw_tensor tensor = {.dtype = GW_DTYPE_UINT32,
                      .rank = 1,
                      .shape = (uint64_t[]){LARGE / 4 - 2},
                      .offset = 8,
                      .bytes = LARGE - 8};
  assert_widens(on, &tensor, 4, sample() + 8);
  assert_fails(gw_tensor_read_values(on->stream, new_span(on, 8, 0), AT_DATA, &tensor),
               GW_INVALID_ARGUMENT, "twice its size");
  gw_span beyond = new_span(on, 2 * tensor.bytes - 8, 0);
  beyond.bytes += 8;
  assert_int_equal(gw_tensor_read_values(on->stream, beyond, AT_DATA, &tensor), GW_OUT_OF_RANGE);
}

static void other_writers_headers_are_read(void **state) {
  static const struct {
    const char *header;
    size_t rank, bytes;
  } CASES[] = {
      {"{'descr': '<f8', 'fortran_order': False, 'shape': (), }\n", 0, 8},
      {"{'descr': '<i4', 'fortran_order': False, 'shape': (2L, 3L), }\n", 2, 24},
      {"{\"shape\":(5,),\"fortran_order\":True,\"descr\":\"|b1\"}", 1, 5},
      {" { 'descr' : 'u2' , 'fortran_order' : False , 'shape' : ( 1 , 2 , ) }\r\n", 2, 4},
  };
  for (size_t i = 0; i < GW_COUNT_OF(CASES); i++) {
    put_npy(1, CASES[i].header, 100);
    gw_tensor_index *index = index_of(gw_npy_index);
    assert_int_equal(index->tensors->rank, CASES[i].rank);
    assert_int_equal(index->tensors->bytes, CASES[i].bytes);
    assert_reads_as(*state, index->tensors, sample());
    gw_tensor_index_free(index);
  }
}

static void what_npy_cannot_give_is_named(void **state) {
  static const char *const CASES[][3] = {
      {"'|O'", "(3,)", "pickled Python objects"},
      {"'<U5'", "(3,)", "strings ('<U5')"},
      {"'<M8[ns]'", "(3,)", "dates"},
      {"'<f16'", "(3,)", "floats of a width"},
      {"[('x', '<f4')]", "(3,)", "named fields"},
      {"'<f4'", "(-3,)", "expected a whole number"},
      {"'<f4'", "(99999999999999999999,)", "a smaller number"},
      {"'<f4'", "(4611686018427387904, 0)", "larger than any file"},
      {"'<f4'", "(3,), 'more': 1", "unknown key 'more'"},
  };
  for (size_t i = 0; i < GW_COUNT_OF(CASES); i++) {
    char header[200];
    snprintf(header, sizeof header, "{'descr': %s, 'fortran_order': False, 'shape': %s}",
             CASES[i][0], CASES[i][1]);
    put_npy(1, header, 100);
    assert_refused(gw_npy_index, EBADMSG, CASES[i][2]);
  }
  put_npy(1, "{'descr': '<f4', 'shape': (3,)}", 100);
  assert_refused(gw_npy_index, EBADMSG, "lacks");
  assert_refused(gw_safetensors_index, EBADMSG,
                 DATA ": cannot read it as .safetensors: it is a .npy");
  put_npy(4, "{}", 100);
  assert_refused(gw_npy_index, EBADMSG, "version 4.0");
  put("\x93NUMPY\2\0\xff\xff\xff\xff", 12, 0, "", 100);
  assert_refused(gw_npy_index, EBADMSG, "the limit is");
  put("PK\3\4", 4, 0, "", 100);
  assert_refused(gw_npy_index, EBADMSG, "zip archive");
  assert_refused(gw_safetensors_index, EBADMSG, "zip archive");
  put("\x80\4", 2, 0, "", 100);
  assert_refused(gw_npy_index, EBADMSG, "a pickle");
}

static const char WEIGHTS[] =
    "{\"b\\u00e9\\ud83d\\ude00\\n\":{\"dtype\":\"BF16\",\"shape\":[2,3],\"data_offsets\":[5,17]},"
    "\"__metadata__\":{\"format\":\"pt\",\"say\":\"\\\"hi\\\"\"},"
    "\"none\":{\"shape\":[0,4],\"more\":[{\"a\":\"]\"},1.5],\"dtype\":\"F32\",\"data_offsets\":[5,"
    "5]},"
    "\"small\":{\"dtype\":\"F4\",\"shape\":[8],\"data_offsets\":[1,5]},"
    "\"one\":{\"dtype\":\"U8\",\"shape\":[],\"data_offsets\":[0,1]}}   ";

static void safetensors_are_listed_in_the_order_of_their_data(void **state) {
  const fixture *on = *state;
  put_safetensors(WEIGHTS, 17);
  gw_tensor_index *index = index_of(gw_safetensors_index);
  assert_int_equal(index->count, 4);
  assert_string_equal(index->tensors[2].name, "none");
  assert_string_equal(index->tensors[3].name, "b\xc3\xa9\xf0\x9f\x98\x80\n");
  assert_int_equal(index->tensors[3].dtype, GW_DTYPE_BFLOAT16);
  assert_int_equal(index->metadata_count, 2);
  assert_string_equal(index->metadata[1].value, "\"hi\"");
  assert_reads_as(on, &index->tensors[0], sample());
  assert_reads_as(on, &index->tensors[2], sample());
  assert_reads_as(on, &index->tensors[3], sample() + 5);
  gw_span span = new_span(on, 4, 0);
  assert_errno(gw_tensor_read(on->stream, span, AT_DATA, &index->tensors[1]), EBADMSG,
               "'small' has the unknown type F4");
  assert_fails(gw_tensor_read(on->stream, span, AT_DATA, &index->tensors[3]), GW_INVALID_ARGUMENT,
               "the array has 4 bytes");
  gw_tensor_index_free(index);

  put_safetensors(" {\"__metadata__\":null}", 0);
  index = index_of(gw_safetensors_index);
  assert_int_equal(index->count, 0);
  gw_tensor_index_free(index);
}

#define BYTES(name, count, from, to)                                                               \
  "\"" name "\":{\"dtype\":\"U8\",\"shape\":[" #count "],\"data_offsets\":[" #from "," #to "]}"

static void safetensors_must_tile_their_data(void **state) {
  static const char *const CASES[][2] = {
      {"{" BYTES("a", 3, 0, 3) "," BYTES("b", 2, 2, 4) "}", "'b' overlaps"},
      {"{" BYTES("a", 3, 1, 4) "}", "leaves a gap"},
      {"{" BYTES("a", 3, 0, 3) "}", "last 1 bytes belong to no tensor"},
      {"{" BYTES("a", 3, 0, 4) "}", "does not match its 4 bytes"},
      {"{" BYTES("a", 4, 4, 0) "}", "two ascending"},
      {"{" BYTES("a", 2, 0, 2) "," BYTES("a", 2, 2, 4) "}", "two tensors are named 'a'"},
      {"{" BYTES("a\\u0000", 4, 0, 4) "}", "other than NUL"},
      {"{" BYTES("a\\ud83d", 4, 0, 4) "}", "escape"},
      {"{" BYTES("a", 4, 0, 4) ",}", "expected a string"},
      {"{" BYTES("a", 4, 0, 4) "}x", "expected the end"},
  };
  for (size_t i = 0; i < GW_COUNT_OF(CASES); i++) {
    put_safetensors(CASES[i][0], 4);
    assert_refused(gw_safetensors_index, EBADMSG, CASES[i][1]);
  }
  assert_refused(gw_npy_index, EBADMSG, "seems to be a .safetensors");
}

/* Whatever is accepted must lie in the file, and be readable. */
static void try_damaged(const fixture *on, indexer read, const char *bytes, size_t size) {
  put_file(DATA, bytes, size);
  gw_tensor_index *index = NULL;
  gw_status status = read(AT_DATA, &index);
  if (status != GW_OK) assert_fails(status, GW_IO_ERROR, DATA ": cannot read it as");
  for (size_t i = 0; index && i < index->count; i++) {
    const gw_tensor *tensor = &index->tensors[i];
    assert_true(gw_range_fits(tensor->offset, tensor->bytes, size));
    if (tensor->dtype == GW_DTYPE_OTHER) continue;
    gw_span span = new_span(on, tensor->bytes, 0);
    assert_ok(gw_tensor_read(on->stream, span, AT_DATA, tensor));
    assert_ok(gw_buffer_close(span.buffer));
  }
  gw_tensor_index_free(index);
}

static void damage(const fixture *on, indexer read) {
  static const char MARKS[] = "{}[]()\"',:\\u0123456789 L\x80\xff";
  uint64_t seed = 1;
  for (uint64_t round = test_setting("GANGWAY_FUZZ_ROUNDS", 500); round > 0; round--) {
    char bytes[1024];
    memcpy(bytes, file.bytes, file.size);
    for (uint64_t change = next_random(&seed) % 3; change < 3; change++) {
      size_t at = next_random(&seed) % file.size;
      size_t other = next_random(&seed) % file.size;
      if (round % 4) {
        bytes[at] = MARKS[other % sizeof MARKS];
      } else {
        memmove(bytes + at, bytes + other, gw_min(12, file.size - gw_max(at, other)));
      }
    }
    try_damaged(on, read, bytes, file.size);
  }
  for (size_t size = 0; size < file.size; size++) {
    put_file(DATA, file.bytes, size);
    assert_refused(read, ENODATA, "cut off");
  }
}

static void damage_gives_an_error_or_tensors_inside_the_file(void **state) {
  put_npy(1, "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3, 4), }  \n", 48);
  damage(*state, gw_npy_index);
  put_safetensors(WEIGHTS, 17);
  damage(*state, gw_safetensors_index);
}

static size_t drafts(void) {
  glob_t found = {0};
  size_t count = glob(".*.part", 0, NULL, &found) == 0 ? found.gl_pathc : 0;
  globfree(&found);
  return count;
}

static void a_write_replaces_the_whole_file_or_nothing(void **state) {
  const fixture *on = *state;
  char header[200];
  snprintf(header, sizeof header, "%-117s\n",
           "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 300), }");
  put_npy(1, header, 2400);
  put_file(DATA, sample(), 5000);
  assert_int_equal(chmod(DATA, 0640) | symlink(DATA, "link"), 0);
  gw_span span = upload_span(on, sample(), 2400);
  const uint64_t shape[] = {2, 300, 2};
  assert_ok(gw_npy_write(on->stream, "link", span, GW_DTYPE_FLOAT32, 2, shape));
  struct stat info;
  assert_int_equal(stat(DATA, &info), 0);
  assert_int_equal(info.st_mode & ACCESSPERMS, 0640);

  assert_fails(gw_npy_write(on->stream, DATA, span, GW_DTYPE_FLOAT32, 3, shape),
               GW_INVALID_ARGUMENT, "1200 elements");
  assert_fails(gw_npy_write(on->stream, DATA, span, GW_DTYPE_BFLOAT16, 3, shape),
               GW_INVALID_ARGUMENT, "NumPy has no bfloat16");
  assert_errno(gw_npy_write(on->stream, "no/x", span, GW_DTYPE_INT16, 3, shape), ENOENT, "no/x: ");
  assert_errno(gw_npy_write(on->stream, ".", span, GW_DTYPE_INT16, 3, shape), EISDIR, "regular");
  struct rlimit usual;
  assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
  signal(SIGXFSZ, SIG_IGN);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max}), 0);
  gw_status status = gw_npy_write(on->stream, DATA, span, GW_DTYPE_INT16, 3, shape);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
  assert_errno(status, EFBIG,
               DATA ": cannot write it as .npy: this process may write no file past");
  assert_file_holds(DATA, file.bytes, file.size);
  assert_int_equal(drafts(), 0);
}

static void a_write_follows_links_to_a_new_file(void **state) {
  const fixture *on = *state;
  assert_int_equal(mkdir("links", 0700), 0);
  assert_int_equal(symlink("links/second", "first") | symlink("../new", "links/second"), 0);
  gw_span span = upload_span(on, sample(), 4);
  assert_ok(gw_npy_write(on->stream, "first", span, GW_DTYPE_FLOAT32, 0, NULL));
  struct stat info;
  assert_int_equal(lstat("new", &info), 0);
  assert_int_equal(info.st_size, 132);
  assert_true(lstat("first", &info) == 0 && S_ISLNK(info.st_mode));
  assert_int_equal(unlink("links/second") | rmdir("links"), 0);
  assert_errno(gw_npy_write(on->stream, "first", span, GW_DTYPE_FLOAT32, 0, NULL), ENOENT, "first");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FILE_TEST(every_width_is_read_in_every_layout),
      FILE_TEST(a_large_tensor_is_widened_in_pieces),
      FILE_TEST(other_writers_headers_are_read),
      FILE_TEST(what_npy_cannot_give_is_named),
      FILE_TEST(safetensors_are_listed_in_the_order_of_their_data),
      FILE_TEST(safetensors_must_tile_their_data),
      FILE_TEST(damage_gives_an_error_or_tensors_inside_the_file),
      FILE_TEST(a_write_replaces_the_whole_file_or_nothing),
      FILE_TEST(a_write_follows_links_to_a_new_file),
  };
  return run_on_every_device(tests);
}
