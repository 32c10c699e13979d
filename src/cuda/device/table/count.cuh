// Histograms, and the digits of a radix select. Bins that fit are counted in shared memory first.
#pragma once

#include "cuda/device/table/tally.cuh"

namespace gangway {

// Each kind of bins turns a stretch of items into their bins, or into `job.slots` for none.
template <class T> struct EvenBins {
  using Item = WordOf<T>;
  __device__ static void find(const gw_table_job &job, Items<Item, STRETCH> &items,
                              unsigned *bins) {
    auto values = values_of_bits<T>(items, job.keys.type);
#pragma unroll
    for (int i = 0; i < STRETCH; i++)
      bins[i] =
          gw_even_bin_of(job.bins, static_cast<int32_t>(job.slots), static_cast<double>(values[i]));
  }
};

template <class T> struct BetweenEdges {
  using Item = std::conditional_t<sizeof(T) == 8, int64_t, int32_t>;
  __device__ static void find(const gw_table_job &job, Items<Item, STRETCH> &items,
                              unsigned *bins) {
    gw_finder edges = gw_finder_of(ORDER_OF<T>, job.sorted);
    auto keys = to_ordered_bits(items, job.keys.type, 0);
#pragma unroll
    for (int i = 0; i < STRETCH; i++)
      bins[i] = gw_bin_between(ORDER_OF<T>, &edges, static_cast<int32_t>(job.slots), keys[i]);
  }
};

template <class Word> struct Digits {
  using Item = Word;
  using Code = std::make_unsigned_t<Word>;
  __device__ static void find(const gw_table_job &job, Items<Word, STRETCH> &items,
                              unsigned *bins) {
    const gw_digits &digits = job.digits;
    auto keys = to_ordered_bits(items, job.keys.type, 0);
    Code codes[STRETCH];
#pragma unroll
    for (int i = 0; i < STRETCH; i++) {
      codes[i] = gw_code_of(job.keys.type, keys[i]);
      bins[i] = job.slots;
    }
    unsigned last = (1U << digits.bits) - 1;
#pragma unroll 1
    for (unsigned p = 0; p < digits.prefix_count; p++) {
#pragma unroll
      for (int i = 0; i < STRETCH; i++)
        if ((codes[i] & static_cast<Code>(digits.known)) == static_cast<Code>(digits.prefixes[p]))
          bins[i] = p << digits.bits | (static_cast<unsigned>(codes[i] >> digits.shift) & last);
    }
  }
};

__device__ inline void add_to_bin(gw_operand counts, unsigned bin, unsigned amount) {
  if (counts.type == GW_INT32)
    atomicAdd(elements<unsigned>(counts) + bin, amount);
  else
    atomicAdd(elements<unsigned long long>(counts) + bin, amount);
}

// With no `copies`, it counts straight in device memory. A thread then holds back its count for as
// long as the bin stays the same, or all threads would queue for a very common bin.
template <class Bins>
__global__ void __launch_bounds__(PASS_THREADS, 2)
    count_kernel(const __grid_constant__ gw_table_job job, unsigned copies) {
  extern __shared__ unsigned bin_counts[];
  auto count = static_cast<unsigned>(job.slots);
  for (unsigned i = threadIdx.x; i < count * copies; i += PASS_THREADS) bin_counts[i] = 0;
  __syncthreads();
  unsigned held_bin = 0, held = 0;
  for_stretches(job.length, [&](uint64_t first) {
    auto items = load_stretch<typename Bins::Item>(job.keys, job.length, first);
    unsigned bins[STRETCH];
    Bins::find(job, items, bins);
    if (copies) {
#pragma unroll
      for (int i = 0; i < STRETCH; i++)
        if (bins[i] < count && items.exists(i))
          atomicAdd(&bin_counts[bins[i] * copies + (threadIdx.x & (copies - 1))], 1);
      return;
    }
#pragma unroll
    for (int i = 0; i < STRETCH; i++) {
      if (bins[i] >= count || !items.exists(i)) continue;
      if (held && bins[i] != held_bin) add_to_bin(job.output, held_bin, held);
      held = bins[i] == held_bin ? held + 1 : 1;
      held_bin = bins[i];
    }
  });
  if (held) add_to_bin(job.output, held_bin, held);
  __syncthreads();
  for (unsigned bin = threadIdx.x; copies && bin < count; bin += PASS_THREADS) {
    unsigned own = 0;
#pragma unroll 1
    for (unsigned copy = 0; copy < copies; copy++) own += bin_counts[bin * copies + copy];
    if (own) add_to_bin(job.output, bin, own);
  }
}

// Bytes are counted by value, so that only 256 values need their bins worked out. Each lane has its
// own bank of shared memory.
static __global__ void __launch_bounds__(PASS_THREADS)
    count_bytes_kernel(const __grid_constant__ gw_table_job job) {
  constexpr int VALUES = UINT8_MAX + 1, PER_PACK = Pack<int8_t>::ITEMS, COUNT = 2 * PER_PACK;
  __shared__ unsigned counts[VALUES][WARP];
  unsigned lane = threadIdx.x % WARP;
  for (unsigned value = threadIdx.x / WARP; value < VALUES; value += PASS_THREADS / WARP)
    counts[value][lane] = 0;
  __syncthreads();
  for_stretches<COUNT>(job.length, [&](uint64_t first) {
    Items<int32_t, COUNT, PER_PACK> bytes(PER_PACK, job.length - first);
    bytes.load(elements<int8_t>(job.keys) + first);
#pragma unroll
    for (int i = 0; i < COUNT; i++) atomicAdd(&counts[bytes[i] & UINT8_MAX][lane], 1);
    if (bytes.left < COUNT) atomicSub(&counts[0][lane], COUNT - bytes.left); // loaded as zeros
  });
  __syncthreads();
  if (threadIdx.x >= VALUES) return;
  unsigned own = 0;
  for (unsigned i = 0; i < WARP; i++) own += counts[threadIdx.x][(lane + i) % WARP];
  unsigned bin = gw_even_bin_of(job.bins, static_cast<int32_t>(job.slots),
                                gw_int_of_byte(static_cast<int8_t>(threadIdx.x), job.keys.type));
  if (own && bin < job.slots) add_to_bin(job.output, bin, own);
}

inline void count(Queue &queue, const gw_table_job &job) {
  uint64_t table_bytes = job.slots * sizeof(unsigned);
  unsigned copies = table_bytes <= GW_GPU_TALLY_BYTES ? copies_that_fit(table_bytes) : 0;
  queue.run([&] {
    return cudaMemsetAsync(elements<void>(job.output), 0, job.slots * gw_type_size(job.output.type),
                           queue.stream);
  });
  auto launch = [&](auto bins) {
    launch_pass(queue, count_kernel<decltype(bins)>, job.length, table_bytes * copies, job, copies);
  };
  if (job.step == GW_TABLE_COUNT_EVEN_BINS && gw_type_size(job.keys.type) == 1)
    launch_pass(queue, count_bytes_kernel, job.length, 0, job);
  else if (job.step == GW_TABLE_COUNT_EVEN_BINS)
    by_type(job.keys.type, [&](auto value) { launch(EvenBins<decltype(value)>{}); });
  else if (job.step == GW_TABLE_COUNT_DIGITS)
    by_width(job.keys.type, [&](auto word) { launch(Digits<decltype(word)>{}); });
  else
    by_order(job.keys.type, [&](auto key) { launch(BetweenEdges<decltype(key)>{}); });
}

} // namespace gangway
