__device__ float table[4];
__global__ void touch(int n) {}
