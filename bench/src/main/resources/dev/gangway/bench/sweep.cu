// The sweep's kernels. On the CPU their peers are in bench/native/openmp_loops.c.
__device__ int counter;
__device__ float table[100003];

extern "C" __global__ void nothing() {}

#define ADD(name, T)                                                                               \
  extern "C" __global__ void name(int n, const T *x, T *y) {                                       \
    int i = blockIdx.x * blockDim.x + threadIdx.x;                                                 \
    if (i < n) y[i] += x[i];                                                                       \
  }
ADD(addBytes, signed char)
ADD(addShorts, short)
ADD(addInts, int)
ADD(addLongs, long long)
ADD(addFloats, float)
ADD(addDoubles, double)

#define SIX(p) int p##0, int p##1, int p##2, int p##3, int p##4, int p##5
extern "C" __global__ void many(float *y, SIX(a), SIX(b), SIX(c), SIX(d), SIX(e), SIX(f)) {
  y[threadIdx.x] = a0 + f5;
}

struct Weights {
  float values[251];
};

extern "C" __global__ void weigh(float *y, Weights weights) {
  y[threadIdx.x] = weights.values[threadIdx.x];
}
