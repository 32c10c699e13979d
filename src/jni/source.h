/* Programs as Java hands them over: code as a byte[], and source as a byte[][]. */
#ifndef GW_JNI_SOURCE_H
#define GW_JNI_SOURCE_H

#include "base/blob.h"
#include "jni/bridge.h"

GW_MUST_CHECK gw_status gw_jni_blob(JNIEnv *env, jbyteArray array, gw_blob *out_blob);

typedef struct gw_java_source {
  gw_source source;
  char **texts;
  size_t count;
} gw_java_source;

/* The texts are the name, the source or null, each header's name and text, the options, and the
 * expressions. Close it even after a failure. */
GW_MUST_CHECK gw_status gw_java_source_open(gw_java_source *self, JNIEnv *env, jobjectArray texts,
                                            jint headers, jint options);
void gw_java_source_close(gw_java_source *self);

#endif
