/* What every table of native methods shares: exceptions, text, and registration. */
#ifndef GW_JNI_BRIDGE_H
#define GW_JNI_BRIDGE_H

#include "gangway.h"

#include "base/error.h"

#include <jni.h>

/* The natives of one Java class, which asks for them by name through NativeLibrary.binding.
 * Signatures name no class of ours, so that a jar with relocated packages still works. */
typedef struct gw_jni_table {
  const char *name;
  const JNINativeMethod *methods;
  size_t count;
} gw_jni_table;

#define GW_NATIVE(name, signature, function) {name, signature, (void *)(function)}
#define GW_JNI_TABLE(name, methods) {name, methods, sizeof(methods) / sizeof((methods)[0])}

/* Gives this thread's JNIEnv, or NULL if it is not attached. Copy and blocking workers are
 * attached. */
JNIEnv *gw_jni_env(void);

/* Like gw_jni_env, but attaches the thread if need be. The thread stays attached until it ends,
 * since attaching costs far more than a callback. Gives NULL if the JVM has no room for the thread,
 * or has shut down. */
JNIEnv *gw_jni_attach(const char *thread_name);

/* Two kinds of gw_interrupt_check. The first gives the Java thread's status, and counts a pending
 * exception as an interrupt. The second is always false on a thread that Gangway attached, where
 * an interrupt that one callback left behind must not stop the work that follows. */
bool gw_jni_is_interrupted(void *unused);
bool gw_jni_is_caller_interrupted(void *unused);

/* True for GW_OK. Otherwise throws the status's exception, unless one is pending already. */
bool gw_jni_check(JNIEnv *env, gw_status status);

/* Text crosses as UTF-8 bytes, since JNI's own strings are not UTF-8. The caller frees the result.
 * A null array gives NULL, and a NUL inside the text is refused. */
GW_MUST_CHECK gw_status gw_jni_text(JNIEnv *env, jbyteArray utf8, char **out_text);

/* These give NULL with an exception pending when the heap is full. */
jbyteArray gw_jni_bytes(JNIEnv *env, const void *bytes, size_t count);
jbyteArray gw_jni_utf8(JNIEnv *env, const char *text);
jlongArray gw_jni_longs(JNIEnv *env, const jlong *values, size_t count);

/* Java names a device by its CUDA ordinal, and the CPU by -1. */
GW_MUST_CHECK gw_status gw_jni_device(jint ordinal, gw_device **out_device);
jint gw_jni_ordinal(const gw_device *device);

static inline gw_stream gw_jni_stream(jlong id) {
  return (gw_stream){(uint64_t)id};
}

static inline gw_scope gw_jni_scope(jlong id) {
  return (gw_scope){(uint64_t)id};
}

/* A negative number becomes a huge unsigned one, which every range check refuses. */
static inline gw_span gw_jni_span(jlong buffer, jlong offset, jlong bytes) {
  return (gw_span){{(uint64_t)buffer}, (uint64_t)offset, (uint64_t)bytes};
}

#endif
