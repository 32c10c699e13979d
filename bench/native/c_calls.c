/* The natives of dev.gangway.bench.CCalls: any library's functions, called in a C loop. */
#include <dlfcn.h>
#include <jni.h>
#include <stdint.h>
#include <stdlib.h>

enum { MOST_ARGUMENTS = 24 };

/* As CCalls.then lays it out. */
typedef struct step {
  int64_t function, has_status;
  uint64_t indirect; /* a bit for each argument that is the address of its value */
  int64_t arguments[MOST_ARGUMENTS];
} step;

#define NATIVE(type, name, ...)                                                                    \
  JNIEXPORT type Java_dev_gangway_bench_CCalls_##name(JNIEnv *env, jclass class, __VA_ARGS__);     \
  JNIEXPORT type Java_dev_gangway_bench_CCalls_##name(JNIEnv *env, jclass class, __VA_ARGS__)

NATIVE(jlong, find, jlong file, jlong name) {
  void *library = dlopen((const char *)file, RTLD_NOW);
  return library ? (jlong)dlsym(library, (const char *)name) : 0;
}

NATIVE(jlong, addressOf, jobject buffer) {
  return (jlong)(*env)->GetDirectBufferAddress(env, buffer);
}

/* On both of our processors each integer or pointer takes one word, and spare ones do no harm. */
#define EIGHT(a, i)                                                                                \
  (a)[i], (a)[(i) + 1], (a)[(i) + 2], (a)[(i) + 3], (a)[(i) + 4], (a)[(i) + 5], (a)[(i) + 6],      \
      (a)[(i) + 7]

static int take(step self) {
  for (uint64_t rest = self.indirect; rest; rest &= rest - 1) {
    int64_t *argument = &self.arguments[__builtin_ctzll(rest)];
    *argument = *(int64_t *)*argument;
  }
  int status = ((int (*)(int64_t, ...))self.function)(
      EIGHT(self.arguments, 0), EIGHT(self.arguments, 8), EIGHT(self.arguments, 16));
  return self.has_status ? status : 0;
}

/* Gives 0, or the first failure's step above its status. */
NATIVE(jlong, repeat, jlong steps, jint count, jint times) {
  for (int i = 0; i < times; i++) {
    for (int64_t j = 0; j < count; j++) {
      int status = take(((const step *)steps)[j]);
      if (status) return j << 32 | (uint32_t)status;
    }
  }
  return 0;
}
