/* Checks itself: where a cast to an MRAM pointer ends, and what it then points to. */
#include <assert.h>
#include <mram.h>

typedef uint32_t u32;
typedef int32_t (*row)[2];
typedef struct pair {
  int32_t first, second;
} pair;

__mram_noinit int32_t values[64];

#define ADDRESS(pointer) ((uint32_t)(pointer))

static void tell_types_from_variables(void) {
  uint32_t h_t = 16, base = 8, *known = &base;
  assert(ADDRESS((__mram_ptr int32_t *)(base + h_t) + 2) == 32);
  assert(ADDRESS((__mram_ptr int32_t *)(h_t) + 2) == 24);
  assert(ADDRESS((__mram_ptr int32_t *)(u32)&values[2]) == 8);
  assert(ADDRESS((__mram_ptr int32_t *)(row)&values[2]) == 8);
  assert(ADDRESS((__mram_ptr int32_t *)(u32)*known) == 8);
  assert(ADDRESS((__mram_ptr int32_t *)sizeof(struct pair) + 1) == 12);
  assert(ADDRESS((__mram_ptr int32_t *)sizeof(pair) + 1) == 12);
  assert(ADDRESS((__mram_ptr int32_t *)(u32){16}) == 16);
}

static void reach_a_variable_by_number(void) {
  u32 start = 0;
  values[3] = 6;
  assert(((__mram_ptr pair *)8)->second == 6);
  ((__mram_ptr int32_t *)start)[3] = 7;
  assert(values[3] == 7);
}

int main(void) {
  tell_types_from_variables();
  reach_a_variable_by_number();
  return 0;
}
