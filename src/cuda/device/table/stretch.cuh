// How the kernels that make one pass over a column go through it.
#pragma once

#include "backend/table_rows.h"
#include "cuda/device/array/items.cuh"

namespace gangway {

constexpr unsigned PASS_THREADS = 512;
constexpr int STRETCH = 8;

// Launches no more blocks than the GPU holds at once. They then finish together, and adding up what
// each has found costs little.
template <class Kernel, class... Arguments>
void launch_pass(Queue &queue, Kernel kernel, uint64_t length, size_t shared_bytes,
                 Arguments... arguments) {
  constexpr uint64_t FEW_BLOCKS = 16;
  uint64_t blocks = gw_divide_up(length, PASS_THREADS * STRETCH);
  if (blocks > FEW_BLOCKS) {
    int device = 0, processors = 0, each = 0;
    queue.run([&] { return cudaGetDevice(&device); });
    queue.run([&] {
      return cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
    });
    queue.run([&] {
      return cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, PASS_THREADS,
                                                           shared_bytes);
    });
    blocks = gw_min(blocks, gw_max(static_cast<uint64_t>(processors * each), FEW_BLOCKS));
  }
  queue.launch(kernel, {blocks, PASS_THREADS, shared_bytes}, arguments...);
}

// Calls `visit` with the first row of each of the thread's stretches of neighbouring rows.
template <int COUNT = STRETCH, class Visit>
__device__ void for_stretches(uint64_t length, Visit visit) {
#pragma unroll 1
  for (uint64_t first = (blockIdx.x * PASS_THREADS + threadIdx.x) * COUNT; first < length;
       first += gridDim.x * PASS_THREADS * COUNT)
    visit(first);
}

// Gives the elements' bits, extended by their sign.
template <class Word>
__device__ Items<Word, STRETCH> load_stretch(gw_operand column, uint64_t length, uint64_t first) {
  Items<Word, STRETCH> items(Pack<Word>::ITEMS, length - first);
  load_bits(items, column, first);
  return items;
}

// A key's slot is its distance from the lowest. It is out of range only if the key does not exist,
// or if another stream has changed it.
template <class Word>
__device__ auto slots_of(const gw_table_job &job, const Items<Word, STRETCH> &keys) {
  using Distance = std::make_unsigned_t<Word>;
  return to_ordered_bits(keys, job.keys.type, 0).map([&](Distance key) {
    return static_cast<unsigned>(
        min(key - static_cast<Distance>(job.lowest_key), static_cast<Distance>(job.slots - 1)));
  });
}

// The whole warp calls this. The total starts as 0.
__device__ inline void raise_to_greatest(unsigned long long *total, unsigned long long own) {
  for (unsigned gap = 1; gap < WARP; gap *= 2) own = max(own, __shfl_xor_sync(~0U, own, gap));
  if (threadIdx.x % WARP == 0 && own > __ldcv(total)) atomicMax(total, own);
}

// Calls `visit` with the integer that has the size of a small type, or with the large type itself.
// That is the constant which gw_ordered_bits_at takes.
template <class Visit> void by_order(gw_type type, Visit visit) {
  if (!gw_is_small(type)) return by_type(type, visit);
  gw_type_size(type) == 1 ? visit(int8_t{}) : visit(int16_t{});
}
template <class T>
constexpr gw_type ORDER_OF = sizeof(T) == 1   ? GW_INT8
                             : sizeof(T) == 2 ? GW_INT16
                                              : TYPE_OF<T>;

// The job is too large to be copied by each thread, as a lambda's captures would be.
template <class Visit>
__global__ void visit_rows_kernel(const __grid_constant__ gw_table_job job, uint64_t count,
                                  Visit visit) {
  if (uint64_t i = uint64_t{blockIdx.x} * THREADS + threadIdx.x; i < count) visit(job, i);
}

template <class Visit>
void visit_rows(Queue &queue, const gw_table_job &job, uint64_t count, Visit visit) {
  queue.launch(visit_rows_kernel<Visit>, {gw_divide_up(count, THREADS)}, job, count, visit);
}

} // namespace gangway
