// What the CUDA baselines share.
#pragma once

#include <cuda_runtime.h>
#include <jni.h>

// Throws in Java, so that a baseline that failed is never timed as a fast one.
inline bool succeeded(JNIEnv *env, cudaError_t error) {
  if (error == cudaSuccess) return true;
  env->ThrowNew(env->FindClass("java/lang/IllegalStateException"), cudaGetErrorString(error));
  return false;
}

inline const char *message_of(cudaError_t error) {
  return error ? cudaGetErrorString(error) : nullptr;
}

inline cudaStream_t stream_of(bool is_threads_own) {
  return is_threads_own ? cudaStreamPerThread : nullptr;
}

// Hands a Java array to CUDA as pageable memory, with no copy, as the fastest bindings do.
template <class Work> void with_elements(JNIEnv *env, jarray array, Work work) {
  void *elements = env->GetPrimitiveArrayCritical(array, nullptr);
  cudaError_t error = work(elements);
  env->ReleasePrimitiveArrayCritical(array, elements, 0);
  succeeded(env, error);
}
