/* The natives of dev.gangway.NativeSegments. */
#include "base/numbers.h"
#include "jni/bridge.h"

/* Reached through java.lang.foreign, which keeps the memory's arena open for the call. */
static jint transfer(jboolean uploads, jlong stream, jlong buffer, jlong offset, jlong bytes,
                     void *memory) {
  gw_span span = gw_jni_span(buffer, offset, bytes);
  return (jint)(uploads ? gw_upload(gw_jni_stream(stream), span, memory)
                        : gw_download(gw_jni_stream(stream), memory, span));
}

static void transfer_confined(JNIEnv *env, jclass class, jboolean uploads, jlong stream,
                              jlong buffer, jlong offset, jlong bytes, jlong address) {
  void *memory = gw_pointer((uint64_t)address);
  gw_jni_check(env, (gw_status)transfer(uploads, stream, buffer, offset, bytes, memory));
}

static jlong transfer_address(JNIEnv *env, jclass class) {
  return (jlong)(uintptr_t)transfer;
}

static void throw_failure(JNIEnv *env, jclass class, jint status) {
  gw_jni_check(env, (gw_status)status);
}

static const JNINativeMethod METHODS[] = {
    GW_NATIVE("transfer", "(ZJJJJJ)V", transfer_confined),
    GW_NATIVE("transferAddress", "()J", transfer_address),
    GW_NATIVE("check", "(I)V", throw_failure),
};

const gw_jni_table gw_jni_segments = GW_JNI_TABLE("segments", METHODS);
