// The two kernels that the driver's double knows too.
extern "C" __global__ void add_to(int *values, int count, int amount) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = (int)((unsigned)values[i] + (unsigned)amount);
}

extern "C" __global__ void store(int *to, const int *from, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) to[i] = from[i];
}
