/* A Java object's method, which a thread of Gangway's or of the driver's calls later. */
#ifndef GW_JNI_CALLBACK_H
#define GW_JNI_CALLBACK_H

#include "jni/bridge.h"

/* The first member of whatever else its user needs to keep. */
typedef struct gw_java_callback {
  jobject object;
  jmethodID method;
  struct gw_java_callback *next_orphan;
} gw_java_callback;

/* Allocates `size` zeroed bytes, and keeps the object from the collector. */
GW_MUST_CHECK gw_status gw_java_callback_open(JNIEnv *env, jobject object, const char *name,
                                              const char *signature, size_t size,
                                              gw_java_callback **out_callback);

/* On any thread. One that is outside the JVM leaves the work to the next open. */
void gw_java_callback_close(gw_java_callback *callback);

#endif
