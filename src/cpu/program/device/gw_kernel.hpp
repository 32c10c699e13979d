// The loops around a kernel. rewrite.c moves each kernel's body into Kernel::__gw_run, and has
// entry<Kernel>() describe it.
// The next line ends the system header, where g++ would say nothing of a frame that is too large.
# 5 "gw_kernel.hpp"

__thread char __gw_anchor __attribute__((used));

namespace __gw {

// Any order is right for any kernel. By line is faster if the body knows its place in x only
// through global_index, and by round is for a grid-stride loop: see stride_loop.h.
enum order { by_block, by_line, by_round };

// The loops hold several copies of the body, and g++ may give each its own locals: see build.c.
#ifdef __GW_LARGE_LOCALS
constexpr bool has_large_locals = true;
#else
constexpr bool has_large_locals = false;
#endif

static __thread bool is_one_round, took_round;
static __thread int round_x;        // the loop's counter, in a single round
static __thread unsigned skipped_x; // else how far earlier rounds have taken it

// rewrite.c passes a grid-stride loop's first value and its test through these.
class rounds {
  const bool is_single = is_one_round;
  bool is_first = true;

public:
  template <class T> GW_INLINE T start(T first) const {
    return is_single ? T(round_x) : T(first + skipped_x);
  }

  GW_INLINE bool admit(bool is_inside) {
    if (!is_single) return is_inside;
    if (!is_first) return false;
    is_first = false;
    return took_round = is_inside;
  }
};

// Not inlined: the first touch of thread-local storage may allocate it, and some C libraries lose
// vector registers then.
__attribute__((noinline)) static const char *enter(gw_block *next) {
  block = next;
  is_one_round = false, skipped_x = 0;
  grid_x = next->grid.x, grid_y = next->grid.y, grid_z = next->grid.z;
  size_x = next->size.x, size_y = next->size.y, size_z = next->size.z;
  block_x = next->index.x, block_y = next->index.y, block_z = next->index.z;
  return &__gw_anchor;
}

template <size_t... Positions> struct positions {};
template <size_t Count, size_t... Later>
struct count_to : count_to<Count - 1, Count - 1, Later...> {};
template <size_t... All> struct count_to<0, All...> {
  using type = positions<All...>;
};

template <class Codes> struct code_array;
template <code... Codes> struct code_array<codes<Codes...>> {
  static constexpr code values[] = {Codes..., 0};
};

template <class T> constexpr bool is_number = !__is_class(T) && !__is_union(T); // or a pointer
template <class T> constexpr bool is_reference = false;
template <class T> constexpr bool is_reference<T &> = true;

template <class Kernel, class Function = decltype(Kernel::__gw_run), class = void> struct loops;

template <class Kernel, class... P>
struct loops<Kernel, void(P...), void>
    : loops<Kernel, void(P...), typename count_to<sizeof...(P)>::type> {};

template <class Kernel, class... P, size_t... I> struct loops<Kernel, void(P...), positions<I...>> {
  static constexpr unsigned count = sizeof...(P);

  static constexpr size_t offset_of(size_t position) {
    constexpr size_t sizes[] = {sizeof(P)..., 0};
    constexpr size_t alignments[] = {alignof(P)..., 1};
    size_t offset = 0;
    for (size_t i = 0; i < position; i++)
      offset = (offset + sizes[i] + alignments[i + 1] - 1) & -alignments[i + 1];
    return offset;
  }
  template <size_t Position> static constexpr size_t offset = offset_of(Position);

  static_assert(!(is_reference<P> || ...), "a kernel cannot take a reference; pass a pointer");
  static_assert(offset_of(count) <= GW_MOST_ARGUMENT_BYTES,
                "a kernel's parameters may take 32764 bytes at most");

  __attribute__((flatten, noinline, used)) static void run_thread(gw_context *from,
                                                                  gw_context *self) {
    become(self);
    bool is_fiber = from != nullptr;
    for (;;) {
      char *arguments = const_cast<char *>(block->arguments);
      Kernel::__gw_run(*reinterpret_cast<P *>(arguments + offset<I>)...);
      if (!is_fiber) return;
      block->live[current->rank / GW_WARP_SIZE] &= ~(1U << current->rank % GW_WARP_SIZE);
      do await_block(); // until the next block starts
      while (!(block->live[current->rank / GW_WARP_SIZE] >> current->rank % GW_WARP_SIZE & 1));
    }
  }

  static GW_INLINE void run_apart(gw_index index, unsigned block) {
    gw_thread thread = {{}, index};
    block_x = block;
    run_thread(nullptr, &thread.context);
  }

  static GW_INLINE void run_at(uint3 thread, unsigned block, int global, P... arguments) {
    current = nullptr;
    thread_x = thread.x, thread_y = thread.y, thread_z = thread.z;
    block_x = block, global_x = global;
    Kernel::__gw_run(arguments...);
  }

  static GW_INLINE void block_by_block(unsigned first_block, unsigned end_x, P... arguments) {
    const uint3 size = blockDim();
    for (unsigned block = first_block; block < end_x; block++) {
      const int first = int(block * size.x & INT_MAX);
      const int end = first + int((size.x - 1) % GW_MOST_BLOCK_THREADS + 1);
      for (unsigned z = 0; z < size.z; z++) {
        for (unsigned y = 0; y < size.y; y++) {
          unsigned x = 0;
          for (int global = first; global < end; global++, x++)
            run_at({x, y, z}, block, global, arguments...);
        }
      }
    }
  }

  // One loop through a line of threads across all the blocks, as a C programmer would write it. The
  // first few have a loop of their own, so that a test for the left edge vanishes from the loop.
  static GW_INLINE void run_line(unsigned first_block, unsigned end_x, unsigned y, unsigned z,
                                 P... arguments) {
    constexpr int margin = 16;
    const unsigned width = size_x;
    const int first = int(first_block * width), end = int(end_x * width);
    const int inner = first < margin ? margin : first;
    const int margin_end = inner < end ? inner : end;
    unsigned block = first_block, x = 0;
#pragma GCC unroll 1
    for (int global = first; global < margin_end; global++) {
      run_at({x, y, z}, block, global, arguments...);
      if (++x == width) x = 0, block++;
    }
    for (int global = inner; global < end; global++) {
      if (global < margin) __builtin_unreachable();
      run_at({x, y, z}, block, global, arguments...);
      if (++x == width) x = 0, block++;
    }
    block_x = thread_x = global_x = 0; // or the loop would have to work out their last values
  }

  // All threads of a line take each round together, until the last of them has left the loop.
  // Rounds that an int cannot count are left to each thread.
  static GW_INLINE void round_by_round(unsigned first_block, unsigned end_x, unsigned y, unsigned z,
                                       P... arguments) {
    const unsigned width = size_x;
    const long stride = long(grid_x) * width, first = long(first_block) * width,
               end = long(end_x) * width;
    long skipped = 0;
    for (took_round = true; took_round && end + skipped + stride <= INT_MAX; skipped += stride) {
      unsigned block = first_block, x = 0;
      int global = int(first);
      for (int counter = int(first + skipped) & INT_MAX; counter < int(end + skipped); counter++) {
        if (counter < 0) __builtin_unreachable();
        is_one_round = true, round_x = counter;
        run_at({x, y, z}, block, global++, arguments...);
        if (++x == width) x = 0, block++;
      }
      block_x = thread_x = global_x = round_x = 0;
    }
    is_one_round = false, skipped_x = unsigned(skipped);
    for (unsigned block = first_block; took_round && block < end_x; block++)
      for (unsigned x = 0; x < width; x++) run_apart({x, y, z}, block);
  }

  static GW_INLINE void one_by_one(unsigned first_block, unsigned end_x) {
    for (unsigned block = first_block; block < end_x; block++)
      for (unsigned z = 0; z < size_z; z++)
        for (unsigned y = 0; y < size_y; y++)
          for (unsigned x = 0; x < size_x; x++) run_apart({x, y, z}, block);
  }

  template <order Order> __attribute__((flatten)) static void run_row(unsigned end_x) {
    char *arguments = const_cast<char *>(block->arguments);
    const unsigned first_block = block_x;
    if constexpr (has_large_locals) {
      one_by_one(first_block, end_x);
    } else if constexpr (Order == by_block) {
      block_by_block(first_block, end_x, *reinterpret_cast<P *>(arguments + offset<I>)...);
    } else {
      for (unsigned z = 0; z < size_z; z++) {
        for (unsigned y = 0; y < size_y; y++) {
          if constexpr (Order == by_round &&
                        (is_number<P> && ...)) { // a struct could change unseen
            round_by_round(first_block, end_x, y, z,
                           *reinterpret_cast<P *>(arguments + offset<I>)...);
          } else {
            run_line(first_block, end_x, y, z, *reinterpret_cast<P *>(arguments + offset<I>)...);
          }
        }
      }
    }
  }
};

template <class Kernel, order Order>
constexpr gw_kernel_entry entry(const char *parameter_list,
                                unsigned max_block_threads = GW_MOST_BLOCK_THREADS,
                                unsigned min_blocks = 0, unsigned max_cluster_blocks = 0) {
  return {parameter_list,
          code_array<signature<decltype(Kernel::__gw_run)>>::values,
          loops<Kernel>::count,
          max_block_threads,
          Order == by_round,
          enter,
          loops<Kernel>::template run_row<Order>,
          loops<Kernel>::run_thread};
}

} // namespace __gw
