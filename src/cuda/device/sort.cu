// CUB's radix sort. Floats are sorted as their ranks, since CUB's own float order is not Java's.
#include "base/key_order.h"
#include "cuda/device/bitonic.cuh"
#include "cuda/device/generate.cuh"
#include "cuda/device/operations.cuh"

#include <cub/device/device_radix_sort.cuh>

namespace gangway {
namespace {

template <class Key> struct RankOf {
  const Key *floats;
  __device__ Key operator()(uint64_t i) const {
    if constexpr (sizeof(Key) == 4)
      return gw_rank_of_float32(floats[i]);
    else
      return gw_rank_of_float64(floats[i]);
  }
};

template <class Key> struct FloatOf {
  const Key *ranks;
  __device__ Key operator()(uint64_t i) const {
    if constexpr (sizeof(Key) == 4)
      return gw_float32_of_rank(ranks[i]);
    else
      return gw_float64_of_rank(ranks[i]);
  }
};

template <class Key> __global__ void sort_short(Key *keys, unsigned count, bool are_floats) {
  constexpr Key HIGHEST = sizeof(Key) == 4 ? INT32_MAX : INT64_MAX;
  __shared__ Key ranks[SHORT_SORT];
  for (unsigned i = threadIdx.x; i < 2 * blockDim.x; i += blockDim.x)
    ranks[i] = i >= count ? HIGHEST : are_floats ? RankOf<Key>{keys}(i) : keys[i];
  __syncthreads();
  sort_in_block(ranks, 2 * blockDim.x);
  for (unsigned i = threadIdx.x; i < count; i += blockDim.x)
    keys[i] = are_floats ? FloatOf<Key>{ranks}(i) : ranks[i];
}

// The scratch is a second copy of the keys, and then CUB's own storage.
template <class Key>
cudaError_t sort_keys(cudaStream_t stream, Key *keys, uint64_t count, bool are_floats,
                      void *scratch, uint64_t *scratch_bytes) {
  uint64_t copy_bytes = (count * sizeof(Key) + 255) / 256 * 256;
  Key *copy = static_cast<Key *>(scratch);
  // Floats are ranked into the copy, so the keys stay as they are if CUB refuses to start.
  cub::DoubleBuffer<Key> buffers(are_floats ? copy : keys, are_floats ? keys : copy);
  auto radix_sort = [&](void *storage, size_t &bytes) {
    return cub::DeviceRadixSort::SortKeys(storage, bytes, buffers, count, 0, sizeof(Key) * 8,
                                          stream);
  };
  if (!scratch) {
    size_t storage_bytes = 0;
    cudaError_t error = radix_sort(nullptr, storage_bytes);
    *scratch_bytes = copy_bytes + storage_bytes;
    return error;
  }

  if (count <= SHORT_SORT) {
    sort_short<<<1, threads_to_sort(count), 0, stream>>>(keys, count, are_floats);
    return cudaGetLastError();
  }
  size_t storage_bytes = *scratch_bytes - copy_bytes;
  cudaError_t error = are_floats ? generate(stream, copy, count, RankOf<Key>{keys}) : cudaSuccess;
  if (!error) error = radix_sort(static_cast<char *>(scratch) + copy_bytes, storage_bytes);
  if (error) return error;
  if (are_floats) return generate(stream, keys, count, FloatOf<Key>{buffers.Current()});
  if (buffers.Current() == keys) return cudaSuccess;
  return cudaMemcpyAsync(keys, copy, count * sizeof(Key), cudaMemcpyDefault, stream);
}

} // namespace

int sort(void *stream, void *keys, uint64_t count, gw_type type, void *scratch,
         uint64_t *scratch_bytes) {
  auto queue = static_cast<cudaStream_t>(stream);
  bool are_floats = gw_is_float(type);
  cudaGetLastError(); // CUB would report an earlier call's failure as its own
  if (gw_type_size(type) == 4)
    return sort_keys(queue, static_cast<int32_t *>(keys), count, are_floats, scratch,
                     scratch_bytes);
  return sort_keys(queue, static_cast<int64_t *>(keys), count, are_floats, scratch, scratch_bytes);
}

} // namespace gangway
