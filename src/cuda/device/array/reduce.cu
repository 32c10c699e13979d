// Reduces each row; a whole array is one row. CUB's segmented reduction gives every row one block,
// which suits neither many short rows nor a few long ones. Here a team of 1 to 256 threads takes a
// row, or a piece of one. The shape alone fixes the order of the additions.
#include "cuda/device/array/items.cuh"

namespace gangway {
namespace {

constexpr uint64_t ENOUGH_BLOCKS = 4096;
// A search among small keys reads so little for each block that ending the blocks costs much.
constexpr uint64_t ENOUGH_BLOCKS_FOR_SMALL_KEYS = 1024;
constexpr uint64_t SHORTEST_PIECE = 16384;
constexpr uint64_t SHORTEST_FOR_A_BLOCK = 4096;
template <class T> constexpr int ITEMS = sizeof(T) == 1 ? 32 : 4 * Pack<T>::ITEMS;

// An operation's Item is what memory holds. A thread holds small ones in 32 bits.
template <class Item>
using Loaded =
    Items<std::conditional_t<sizeof(Item) < 4, int32_t, Item>, ITEMS<Item>, Pack<Item>::ITEMS>;

template <class T> struct RowSum : Sum<T> {
  using State = typename Sum<T>::State;
  __device__ static State add(const gw_array_job &job, State sum, Loaded<T> &items, uint64_t) {
#pragma unroll
    for (int i = 0; i < ITEMS<T>; i++) sum += Sum<T>::of(job, items[i]);
    return sum;
  }
};

// T is the promoted type. A round of small integers cannot overflow an int.
template <class T, class Stored> struct SmallRowSum : Sum<T> {
  using Item = Stored;
  using State = typename Sum<T>::State;
  __device__ static State add(const gw_array_job &job, State sum, Loaded<Item> &items, uint64_t) {
    std::conditional_t<std::is_integral_v<T>, int32_t, double> round = 0;
#pragma unroll
    for (int i = 0; i < ITEMS<Item>; i++) round += promote<T, Item>(items[i], job.input.type);
    return sum + static_cast<State>(round);
  }
};

// Copies of the first item stand in for those that do not exist. They lose every tie with it.
template <class Item> __device__ void fill_in(Loaded<Item> &items) {
  if (items.exists(ITEMS<Item> - 1)) return;
#pragma unroll
  for (int i = 1; i < ITEMS<Item>; i++)
    if (!items.exists(i)) items[i] = items[0];
}

template <class Word, gw_type TYPE> struct RowFirst {
  using Item = Word;
  using State = Candidate<Word, uint64_t>;

  // If no element has lower ordered bits, all are equal, and element 0 is indeed the first.
  __device__ static State identity() {
    return {HIGHEST<Word>, 0};
  }
  __device__ static State add(const gw_array_job &job, State first, Loaded<Word> &items,
                              uint64_t at) {
    fill_in<Word>(items);
    Word lowest = first.ordered_bits;
    int winner = -1;
#pragma unroll
    for (int i = 0; i < ITEMS<Word>; i++) {
      Word own = ordered_bits(items[i], TYPE, job.flip);
      winner = own < lowest ? i : winner;
      lowest = min(own, lowest);
    }
    return winner < 0 ? first : State{lowest, at + items.place(winner)};
  }
  __device__ static State combine(State one, State other) {
    return other < one ? other : one;
  }
  __device__ static void store(const gw_array_job &job, uint64_t row, State first) {
    gw_store_found(&job, row, row, first.index);
  }
};

// An int has room for a small key's ordered bits and its item's number, so one minimum finds both.
template <class Stored> struct SmallRowFirst : RowFirst<int32_t, GW_INT32> {
  using Item = Stored;
  __device__ static int32_t lowest_of(Loaded<Item> &items, gw_type type, int32_t flip) {
    int32_t lowest = INT32_MAX;
#pragma unroll
    for (int i = 0; i < ITEMS<Item>; i++) {
      int32_t own = sizeof(Item) == 1 ? gw_ordered_bits8(items[i], type, flip)
                                      : gw_ordered_bits16(items[i], type, flip);
      lowest = min(lowest, own * ITEMS<Item> + i);
    }
    return lowest;
  }
  __device__ static State add(const gw_array_job &job, State first, Loaded<Item> &items,
                              uint64_t at) {
    fill_in<Item>(items);
    // Arithmetic limits the speed here, and a constant type saves most of it.
    constexpr gw_type PLAIN = sizeof(Item) == 1 ? GW_INT8 : GW_INT16;
    gw_type type = job.input.type;
    auto flip = static_cast<int32_t>(job.flip);
    int32_t lowest = type == PLAIN        ? lowest_of(items, PLAIN, flip)
                     : sizeof(Item) == 1  ? lowest_of(items, GW_BOOL, flip)
                     : type == GW_UINT16  ? lowest_of(items, GW_UINT16, flip)
                     : type == GW_FLOAT16 ? lowest_of(items, GW_FLOAT16, flip)
                                          : lowest_of(items, GW_BFLOAT16, flip);
    int winner = lowest & (ITEMS<Item> - 1);
    State best = {(lowest - winner) / ITEMS<Item>, at + items.place(winner)};
    return best.ordered_bits < first.ordered_bits ? best : first;
  }
};

// A team is part of a warp, or the block. Its first thread gets the result.
template <class Op> __device__ auto fold_team(typename Op::State state, unsigned team) {
  __shared__ typename Op::State of_warps[THREADS / WARP];
  state = fold_lanes<Op>(state, min(team, WARP));
  if (team <= WARP) return state;
  if (threadIdx.x % WARP == 0) of_warps[threadIdx.x / WARP] = state;
  __syncthreads();
  return fold_lanes<Op>(of_warps[threadIdx.x % (THREADS / WARP)], THREADS / WARP);
}

// blockIdx.y is the piece.
template <class Op>
__global__ void __launch_bounds__(THREADS)
    reduce_pieces(gw_array_job job, unsigned team, typename Op::State *partial) {
  using Item = typename Op::Item;
  uint64_t row = uint64_t{blockIdx.x} * (THREADS / team) + threadIdx.x / team;
  unsigned member = threadIdx.x % team;
  uint64_t start = gridDim.y == 1 ? 0 : gw_piece_start(job.length, gridDim.y, blockIdx.y);
  uint64_t end = row < job.rows ? gw_piece_start(job.length, gridDim.y, blockIdx.y + 1) : 0;
  auto state = Op::identity();
  for (uint64_t at = start + member * Pack<Item>::ITEMS; at < end; at += team * ITEMS<Item>) {
    Loaded<Item> items(team * Pack<Item>::ITEMS, end - at);
    items.load(elements<Item>(job.input) + row * job.stride + at);
    state = Op::add(job, state, items, at);
  }
  state = fold_team<Op>(state, team);
  if (member != 0 || row >= job.rows) return;
  if (gridDim.y == 1)
    Op::store(job, row, state);
  else
    partial[row * gridDim.y + blockIdx.y] = state;
}

template <class Op>
__global__ void join_pieces(gw_array_job job, unsigned pieces, const typename Op::State *partial) {
  auto state = Op::identity();
#pragma unroll 8
  for (unsigned piece = threadIdx.x; piece < pieces; piece += THREADS)
    state = Op::combine(state, partial[blockIdx.x * pieces + piece]);
  state = fold_team<Op>(state, THREADS);
  if (threadIdx.x == 0) Op::store(job, blockIdx.x, state);
}

template <class Op> void reduce_with(Queue &queue, const gw_array_job &job) {
  uint64_t one_round_each = gw_divide_up(job.length, ITEMS<typename Op::Item>);
  unsigned team = job.length >= gw_max(SHORTEST_FOR_A_BLOCK, THREADS * ITEMS<typename Op::Item>)
                      ? THREADS
                      : power_of_two_from(gw_min(one_round_each, WARP));
  bool finds_small_key = job.operation == GW_JOB_FIRST && gw_is_small(job.input.type);
  uint64_t enough = finds_small_key ? ENOUGH_BLOCKS_FOR_SMALL_KEYS : ENOUGH_BLOCKS;
  auto pieces =
      static_cast<unsigned>(gw_max(gw_min(enough / job.rows, job.length / SHORTEST_PIECE), 1));
  auto *partial = queue.take<typename Op::State>(pieces > 1 ? job.rows * pieces : 0);
  dim3 blocks(static_cast<unsigned>(gw_divide_up(job.rows, THREADS / team)), pieces);
  queue.run([&] {
    reduce_pieces<Op><<<blocks, THREADS, 0, queue.stream>>>(job, team, partial);
    return cudaGetLastError();
  });
  if (pieces > 1) queue.launch(join_pieces<Op>, {job.rows}, job, pieces, partial);
}

void reduce_small(Queue &queue, const gw_array_job &job) {
  bool are_bytes = gw_type_size(job.input.type) == 1;
  if (job.operation == GW_JOB_FIRST)
    (are_bytes ? reduce_with<SmallRowFirst<int8_t>> : reduce_with<SmallRowFirst<int16_t>>)(queue,
                                                                                           job);
  else if (gw_is_half(job.input.type))
    reduce_with<SmallRowSum<float, int16_t>>(queue, job);
  else
    (are_bytes ? reduce_with<SmallRowSum<int32_t, int8_t>>
               : reduce_with<SmallRowSum<int32_t, int16_t>>)(queue, job);
}

} // namespace

void reduce(Queue &queue, const gw_array_job &job) {
  if (gw_is_small(job.input.type)) return reduce_small(queue, job);
  by_type(job.input.type, [&](auto element) {
    using T = decltype(element);
    (job.operation == GW_JOB_SUM ? reduce_with<RowSum<T>>
                                 : reduce_with<RowFirst<WordOf<T>, TYPE_OF<T>>>)(queue, job);
  });
}

} // namespace gangway
