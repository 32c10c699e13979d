/* The natives of dev.gangway.raw.TensorFiles. */
#include "jni/bridge.h"
#include "jni/lambda/exceptions.h"

#include <stdlib.h>

/* Java copies what it needs out of an index, and frees it in the same call. */
static const gw_tensor_index *index_at(jlong address) {
  return (const gw_tensor_index *)(uintptr_t)address;
}

static jlong open_index(JNIEnv *env, jclass class, jlong file_id, jboolean is_npy) {
  gw_file file = {.id = (uint64_t)file_id};
  gw_tensor_index *index = NULL;
  gw_jni_check(env, is_npy ? gw_npy_index(file, &index) : gw_safetensors_index(file, &index));
  return (jlong)(uintptr_t)index;
}

static void free_index(JNIEnv *env, jclass class, jlong address) {
  gw_tensor_index_free((gw_tensor_index *)index_at(address));
}

enum { TENSOR_NAME, TENSOR_TYPE, NOTE_KEY, NOTE_VALUE };

/* Gives NULL past the end of the list. */
static jbyteArray text(JNIEnv *env, jclass class, jlong address, jint which, jint number) {
  const gw_tensor_index *index = index_at(address);
  if ((size_t)number >= (which < NOTE_KEY ? index->count : index->metadata_count)) return NULL;
  switch (which) {
  case TENSOR_NAME: return gw_jni_utf8(env, index->tensors[number].name);
  case TENSOR_TYPE: return gw_jni_utf8(env, index->tensors[number].dtype_name);
  case NOTE_KEY: return gw_jni_utf8(env, index->metadata[number].key);
  default: return gw_jni_utf8(env, index->metadata[number].value);
  }
}

/* A tensor crosses as these numbers, and then its shape. */
enum { DTYPE, BYTES, OFFSET, IS_BIG_ENDIAN, IS_FORTRAN_ORDER, SHAPE };

static jlongArray numbers(JNIEnv *env, jclass class, jlong address, jint number) {
  const gw_tensor *tensor = &index_at(address)->tensors[number];
  jlong values[SHAPE + GW_TENSOR_MAX_RANK] = {tensor->dtype, (jlong)tensor->bytes,
                                              (jlong)tensor->offset, tensor->is_big_endian,
                                              tensor->is_fortran_order};
  for (size_t axis = 0; axis < tensor->rank; axis++)
    values[SHAPE + axis] = (jlong)tensor->shape[axis];
  return gw_jni_longs(env, values, SHAPE + tensor->rank);
}

/* Copies what fits, and gives the whole length, which the runtime refuses if it is too long. */
static size_t copy_longs(JNIEnv *env, jlongArray from, uint64_t *to, jsize room) {
  jsize length = (*env)->GetArrayLength(env, from);
  (*env)->GetLongArrayRegion(env, from, 0, length < room ? length : room, (jlong *)to);
  return (size_t)length;
}

static void read_tensor(JNIEnv *env, jclass class, jlong stream, jlong buffer, jlong offset,
                        jlong bytes, jlong file_id, jbyteArray utf8_name, jlongArray described,
                        jboolean as_bits) {
  uint64_t values[SHAPE + GW_TENSOR_MAX_RANK] = {0};
  size_t count = copy_longs(env, described, values, SHAPE + GW_TENSOR_MAX_RANK);
  gw_tensor tensor = {.dtype = (gw_dtype)values[DTYPE],
                      .rank = count - SHAPE,
                      .shape = values + SHAPE,
                      .offset = values[OFFSET],
                      .bytes = values[BYTES],
                      .is_big_endian = values[IS_BIG_ENDIAN],
                      .is_fortran_order = values[IS_FORTRAN_ORDER]};
  char *name = NULL;
  gw_status status = gw_jni_text(env, utf8_name, &name);
  tensor.name = name;
  if (status == GW_OK)
    status = (as_bits ? gw_tensor_read : gw_tensor_read_values)(
        gw_jni_stream(stream), gw_jni_span(buffer, offset, bytes),
        (gw_file){.id = (uint64_t)file_id}, &tensor);
  free(name);
  gw_jni_check(env, status);
}

static void write_npy(JNIEnv *env, jclass class, jlong stream, jbyteArray name, jlong buffer,
                      jlong offset, jlong bytes, jint dtype, jlongArray extents) {
  uint64_t shape[GW_TENSOR_MAX_RANK];
  size_t rank = copy_longs(env, extents, shape, GW_TENSOR_MAX_RANK);
  char *path = NULL;
  gw_status status = gw_jni_text(env, name, &path);
  if (status == GW_OK)
    status = gw_npy_write(gw_jni_stream(stream), path, gw_jni_span(buffer, offset, bytes),
                          (gw_dtype)dtype, rank, shape);
  free(path);
  gw_jni_check_wait(env, status, buffer);
}

static const JNINativeMethod METHODS[] = {
    GW_NATIVE("openIndex", "(JZ)J", open_index),
    GW_NATIVE("freeIndex", "(J)V", free_index),
    GW_NATIVE("text", "(JII)[B", text),
    GW_NATIVE("numbers", "(JI)[J", numbers),
    GW_NATIVE("read", "(JJJJJ[B[JZ)V", read_tensor),
    GW_NATIVE("writeNpy", "(J[BJJJI[J)V", write_npy),
};

const gw_jni_table gw_jni_tensors = GW_JNI_TABLE("tensors", METHODS);
