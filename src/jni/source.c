#include "jni/source.h"

#include <stdlib.h>

gw_status gw_jni_blob(JNIEnv *env, jbyteArray array, gw_blob *out_blob) {
  jsize length = (*env)->GetArrayLength(env, array);
  *out_blob = (gw_blob){gw_calloc((size_t)length + 1, 1), (size_t)length};
  if (!out_blob->data) return GW_OUT_OF_MEMORY;
  (*env)->GetByteArrayRegion(env, array, 0, length, (jbyte *)out_blob->data);
  return GW_OK;
}

static gw_status read_texts(gw_java_source *self, JNIEnv *env, jobjectArray texts) {
  jsize count = (*env)->GetArrayLength(env, texts);
  *self = (gw_java_source){.texts = (char **)gw_calloc((size_t)count, sizeof(char *))};
  if (!self->texts) return GW_OUT_OF_MEMORY;
  for (jsize i = 0; i < count; i++) {
    jbyteArray utf8 = (*env)->GetObjectArrayElement(env, texts, i);
    gw_status status = gw_jni_text(env, utf8, &self->texts[self->count++]);
    (*env)->DeleteLocalRef(env, utf8);
    GW_TRY(status);
  }
  return GW_OK;
}

gw_status gw_java_source_open(gw_java_source *self, JNIEnv *env, jobjectArray texts, jint headers,
                              jint options) {
  _Static_assert(sizeof(gw_text_file) == 2 * sizeof(char *), "two texts make a header");
  GW_TRY(read_texts(self, env, texts));
  const char *const *words = (const char *const *)self->texts;
  size_t first_option = 2 + 2 * (size_t)headers;
  size_t first_expression = first_option + (size_t)options;
  self->source = (gw_source){.name = words[0],
                             .text = words[1],
                             .headers = (const void *)(words + 2),
                             .header_count = (size_t)headers,
                             .options = words + first_option,
                             .option_count = (size_t)options,
                             .expressions = words + first_expression,
                             .expression_count = self->count - first_expression};
  return GW_OK;
}

void gw_java_source_close(gw_java_source *self) {
  for (size_t i = 0; i < self->count; i++) free(self->texts[i]);
  free((void *)self->texts);
}
