/* Starts a function that is compiled both as C and as CUDA. In C it is always inlined, so that a
 * type or a size which is a constant leaves only its own code. */
#ifndef GW_BACKEND_HOST_DEVICE_H
#define GW_BACKEND_HOST_DEVICE_H

#ifdef __CUDACC__
#define GW_HOST_DEVICE __host__ __device__ static inline
#else
#define GW_HOST_DEVICE static inline __attribute__((always_inline))
#endif

#endif
