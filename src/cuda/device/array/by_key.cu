// Reduces each run of equal keys, in one pass. Each thread has a stretch of neighbouring elements.
#include "cuda/device/array/carry.cuh"

#include <cub/block/block_scan.cuh>

namespace gangway {
namespace {

// Results are written by way of shared memory, this many at a time, so that neighbouring threads
// write neighbouring addresses.
constexpr unsigned STAGED = 3072;
template <class Key, class Op>
constexpr int ITEMS = 24 - static_cast<int>(sizeof(Key) + sizeof(typename Op::Item));

// With no input, it counts.
template <class T> struct RunSum : Sum<T> {
  template <int COUNT>
  __device__ static void load(const gw_array_job &job, Items<T, COUNT> &items, uint64_t first) {
    if (!job.input.address) {
#pragma unroll
      for (int i = 0; i < COUNT; i++) items[i] = 1;
      return;
    }
    Items<WordOf<T>, COUNT> words(items.step, items.left);
    load_bits(words, job.input, first);
    items = values_of_bits<T>(words, job.input.type);
  }
  __device__ static void store(const gw_array_job &job, uint64_t at, typename Sum<T>::State sum) {
    if (job.output.address) Sum<T>::store(job, at, sum);
  }
};

template <class Word> struct First {
  using Item = Word;
  using State = int64_t;

  __device__ static State identity() {
    return INT64_MAX;
  }
  template <int COUNT>
  __device__ static void load(const gw_array_job &job, Items<Word, COUNT> &items, uint64_t first) {
    load_bits(items, job.input, first);
    items = to_ordered_bits(items, job.input.type, job.flip);
  }
  __device__ static State of(const gw_array_job &, Word ordered) {
    return ordered;
  }
  __device__ static State combine(State one, State other) {
    return min(one, other);
  }
  __device__ static void store(const gw_array_job &job, uint64_t at, State first) {
    gw_store_word(job.output, at, gw_key_of_ordered_bits(first, job.input.type, job.flip));
  }
};

// A bit for each of the thread's elements that is the last of its group.
template <class Key, int COUNT>
__device__ unsigned find_ends(const gw_array_job &job, uint64_t first) {
  Items<Key, COUNT> keys(Pack<Key>::ITEMS, job.length - first);
  load_bits(keys, job.keys, first);
  Key next = keys.left > COUNT ? bits_at<Key>(job.keys, first + COUNT) : 0;
  next = to_ordered_bits(next, job.keys.type, 0);
  keys = to_ordered_bits(keys, job.keys.type, 0);
  unsigned ends = 0;
#pragma unroll
  for (int i = COUNT - 1; i >= 0; i--) {
    ends |= unsigned{keys[i] != next} << i;
    next = keys[i];
  }
  if (keys.left > COUNT) return ends;
  unsigned last = 1U << keys.left >> 1;
  return keys.left ? (ends & (last - 1)) | last : 0;
}

// Calls `finish(i, result)` for each group that ends at one of the thread's items. Gives the
// partial result of the group that is still open after the last item.
template <class Op, int COUNT, class Finish>
__device__ auto walk(const gw_array_job &job, Items<typename Op::Item, COUNT> &values,
                     unsigned ends, typename Op::State open, Finish finish) {
#pragma unroll
  for (int i = 0; i < COUNT; i++) {
    open = Op::combine(open, Op::of(job, values[i]));
    if (ends >> i & 1) {
      finish(i, open);
      open = Op::identity();
    }
  }
  return open;
}

template <class State> struct Staged {
  // The gaps avoid bank conflicts between threads whose slots are 8 or 16 apart.
  static constexpr unsigned GAP_AFTER = 16;
  State results[STAGED + STAGED / GAP_AFTER];
  uint16_t places[STAGED + STAGED / GAP_AFTER];

  __device__ State &result(unsigned slot) {
    return results[slot + slot / GAP_AFTER];
  }
  // The position within the tile of the group's last element.
  __device__ uint16_t &place(unsigned slot) {
    return places[slot + slot / GAP_AFTER];
  }
};

template <class Key, class Op>
__device__ void write_staged(const gw_array_job &job, uint64_t tile, uint64_t first_group,
                             unsigned count, Staged<typename Op::State> &staged) {
  constexpr unsigned AT_ONCE = 4; // loaded before the first store, to hide latency
  uint64_t room = job.count - min(first_group, job.count);
  if (room < count) count = static_cast<unsigned>(room);
  if (gw_is_small(job.keys.type) || gw_is_small(job.output.type)) {
#pragma unroll 1
    for (unsigned i = threadIdx.x; i < count; i += THREADS) {
      gw_store_word(job.group_keys, first_group + i,
                    bits_at<Key>(job.keys, tile + staged.place(i)));
      Op::store(job, first_group + i, staged.result(i));
    }
    return;
  }
  for (unsigned first = threadIdx.x; first < count; first += AT_ONCE * THREADS) {
    Key keys[AT_ONCE];
#pragma unroll
    for (unsigned n = 0, i = first; n < AT_ONCE; n++, i += THREADS)
      if (i < count) keys[n] = elements<Key>(job.keys)[tile + staged.place(i)];
#pragma unroll
    for (unsigned n = 0, i = first; n < AT_ONCE; n++, i += THREADS) {
      if (i >= count) break;
      elements<Key>(job.group_keys)[first_group + i] = keys[n];
      Op::store(job, first_group + i, staged.result(i));
    }
  }
}

template <class Key, class Op>
__global__ void __launch_bounds__(THREADS, 4) reduce_runs(gw_array_job job, Node *nodes) {
  using Item = typename Op::Item;
  using State = typename Op::State;
  using Groups = Grouped<Op>;
  using Scan = cub::BlockScan<typename Groups::State, THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
  constexpr int COUNT = ITEMS<Key, Op>;
  __shared__ typename Scan::TempStorage storage;
  __shared__ Staged<State> staged;

  uint64_t tile = uint64_t{blockIdx.x} * THREADS * COUNT, first = tile + threadIdx.x * COUNT;
  Items<Item, COUNT> values(Pack<Item>::ITEMS, job.length - first);
  Op::load(job, values, first);
  unsigned ends = find_ends<Key, COUNT>(job, first);
  typename Groups::State own{static_cast<uint64_t>(__popc(ends)),
                             walk<Op>(job, values, ends, Op::identity(), [](int, State) {})};
  typename Groups::State earlier, total;
  Scan(storage).ExclusiveScan(own, earlier, Groups::identity(), Groups{}, total);
  auto carry = carry_into_tile<Groups>(nodes, total);
  if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0)
    gw_store_word(job.indices, 0, static_cast<int64_t>(carry.ends + total.ends));

  State open = Groups::combine(carry, earlier).open;
  auto groups = static_cast<unsigned>(total.ends);
  for (unsigned done = 0; done < groups; done += STAGED) {
    unsigned slot = static_cast<unsigned>(earlier.ends) - done; // wraps for groups already done
    if (ends)
      walk<Op>(job, values, ends, open, [&](int i, State result) {
        if (slot < STAGED) {
          staged.result(slot) = result;
          staged.place(slot) = static_cast<uint16_t>(threadIdx.x * COUNT + i);
        }
        slot++;
      });
    __syncthreads();
    write_staged<Key, Op>(job, tile, carry.ends + done, min(groups - done, STAGED), staged);
    __syncthreads();
  }
}

constexpr int KEYS_TO_COUNT = 16;

template <class Key> __global__ void count_ends(gw_array_job job, unsigned long long *total) {
  __shared__ unsigned of_block;
  if (threadIdx.x == 0) of_block = 0;
  __syncthreads();
  uint64_t first = (uint64_t{blockIdx.x} * THREADS + threadIdx.x) * KEYS_TO_COUNT;
  uint64_t of_warp =
      fold_lanes<Sum<uint64_t>>(__popc(find_ends<Key, KEYS_TO_COUNT>(job, first)), WARP);
  if (threadIdx.x % WARP == 0) atomicAdd(&of_block, static_cast<unsigned>(of_warp));
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(total, of_block);
}

// With no room for results, no tile needs to know what came before it.
void count_runs(Queue &queue, const gw_array_job &job) {
  auto *total = queue.take_zeroed<unsigned long long>(1);
  by_width(job.keys.type, [&](auto key) {
    queue.launch(count_ends<decltype(key)>, {gw_divide_up(job.length, THREADS * KEYS_TO_COUNT)},
                 job, total);
  });
  gw_operand runs = job.indices;
  queue.for_each(
      1, [=] __device__(uint64_t) { gw_store_word(runs, 0, static_cast<int64_t>(*total)); });
}

template <class Key, class Op> void reduce_keyed(Queue &queue, const gw_array_job &job) {
  uint64_t tiles = gw_divide_up(job.length, THREADS * ITEMS<Key, Op>);
  queue.launch(reduce_runs<Key, Op>, {tiles}, job, take_nodes(queue, tiles));
}

template <class Op> void reduce_with(Queue &queue, const gw_array_job &job) {
  by_width(job.keys.type, [&](auto key) { reduce_keyed<decltype(key), Op>(queue, job); });
}

} // namespace

void reduce_by_key(Queue &queue, const gw_array_job &job) {
  if (!job.count)
    count_runs(queue, job);
  else if (job.operation == GW_JOB_SUM_BY_KEY)
    by_type(job.input.type,
            [&](auto element) { reduce_with<RunSum<decltype(element)>>(queue, job); });
  else
    by_width(job.input.type, [&](auto word) { reduce_with<First<decltype(word)>>(queue, job); });
}

} // namespace gangway
