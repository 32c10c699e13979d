#include "point.cu"

__device__ unsigned long long int hits;
__device__ float weights[4];
__device__ point_t origin;
__device__ int table[16]; // the one variable that the driver's double knows

extern "C" __global__ void count(int enabled, long long step) {
  if (enabled) atomicAdd(&hits, (unsigned long long)step);
}

extern "C" __global__ void weigh(float *values) {
  extern __shared__ float staged[];
  staged[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x] * weights[threadIdx.x];
}

extern "C" __global__ void transpose(double **from, double **to) {
  to[threadIdx.x][threadIdx.y] = from[threadIdx.y][threadIdx.x];
}

extern "C" __global__ void shift(point_t *line, point_t **plane) {
  point_t *own = &plane[blockIdx.x][threadIdx.x];
  own->x += line[threadIdx.x].x - origin.x;
  own->tag = -own->tag;
}
