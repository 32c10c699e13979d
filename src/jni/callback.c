#include "jni/callback.h"

#include <stdlib.h>

static gw_java_callback *_Atomic orphans;

void gw_java_callback_close(gw_java_callback *callback) {
  JNIEnv *env = gw_jni_env();
  if (env) {
    (*env)->DeleteGlobalRef(env, callback->object);
    free(callback);
    return;
  }
  callback->next_orphan = orphans;
  while (!atomic_compare_exchange_weak(&orphans, &callback->next_orphan, callback)) continue;
}

static void close_orphans(void) {
  gw_java_callback *next = NULL;
  for (gw_java_callback *orphan = atomic_exchange(&orphans, NULL); orphan; orphan = next) {
    next = orphan->next_orphan;
    gw_java_callback_close(orphan);
  }
}

gw_status gw_java_callback_open(JNIEnv *env, jobject object, const char *name,
                                const char *signature, size_t size,
                                gw_java_callback **out_callback) {
  close_orphans();
  gw_java_callback *self = gw_calloc(1, size);
  if (!self) return GW_OUT_OF_MEMORY;
  self->method = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, object), name, signature);
  self->object = self->method ? (*env)->NewGlobalRef(env, object) : NULL;
  if (!self->object) {
    free(self);
    return GW_FAIL(GW_OUT_OF_MEMORY, "the JVM has no room for another callback");
  }
  *out_callback = self;
  return GW_OK;
}
