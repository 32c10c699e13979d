#include "table/columns.h"

enum {
  RARE_KEY = FLAVOUR_COUNT, /* few keys, one of which a sample misses */
  DENSE,                    /* too many keys for a GPU's shared memory, but far fewer than rows */
  SKEWED
};

static numbers make_column(gw_type type, uint64_t count, unsigned kind) {
  if (kind < FLAVOUR_COUNT) return make_numbers(type, count, (flavour)kind);
  numbers keys = make_numbers(type, count, SPECIAL_VALUES);
  uint64_t seed = count;
  if (kind == RARE_KEY) set_value(keys, count - 2, 77);
  for (uint64_t i = 0; kind != RARE_KEY && i < count; i++) {
    uint64_t random = next_random(&seed);
    uint64_t key = kind == DENSE ? random % (count / 10) : random % 8 ? 3 : random % 5000;
    set_value(keys, i, (int64_t)key + (kind == DENSE ? 70000 : -9));
  }
  to_device(keys);
  return keys;
}

void for_each_column(gw_type type, void (*check)(numbers keys, unsigned turn)) {
  static const struct {
    uint64_t count;
    unsigned kind;
  } COLUMNS[] = {
      {0, ANY_BITS},           {1, ANY_BITS},          {2, HIGHEST_ONLY},
      {700, SPECIAL_VALUES},   {1025, FALLING},        {4099, SMALL_WHOLE},
      {5003, CLUSTERED},       {9001, ANY_BITS},       {17001, RARE_KEY},
      {17003, SPECIAL_VALUES}, {19001, SKEWED},        {131101, DENSE},
      {300007, RISING},        {1100003, SMALL_WHOLE}, {525013, ANY_BITS},
      {525017, SKEWED},        {525029, RARE_KEY},     {525043, SPECIAL_VALUES},
  };
  for (unsigned i = 0; i < GW_COUNT_OF(COLUMNS); i++) {
    uint64_t count = COLUMNS[i].count;
    if (count > most_elements() || (count > 5000 && is_left_out(type, i))) continue;
    check(make_column(type, count, COLUMNS[i].kind), i + type);
    free_numbers();
  }
}

numbers take_result(gw_array result, gw_type type, uint64_t count) {
  assert_int_equal(result.type, type);
  assert_int_equal(gw_array_length(result), count);
  numbers taken = make_room(type, count);
  assert_ok(gw_copy(on->stream, taken.device.span, result.span));
  assert_ok(gw_buffer_close(result.span.buffer));
  return taken;
}

numbers related_to(numbers keys, uint64_t count) {
  numbers others = make_numbers(keys.host.type, count, count % 2 ? ANY_BITS : SPECIAL_VALUES);
  uint64_t seed = count;
  for (uint64_t i = 0; keys.count && i < count; i += 2)
    gw_store_word(others.host, i, gw_load_word(keys.host, next_random(&seed) % keys.count));
  to_device(others);
  return others;
}

int compare_across(numbers one, uint64_t at, numbers other, uint64_t other_at) {
  union {
    int8_t bytes[2];
    int16_t shorts[2];
    int32_t ints[2];
    int64_t longs[2];
  } room = {.longs = {0}};
  numbers both = {.host = {gw_address(&room), one.host.type}};
  gw_store_word(both.host, 0, gw_load_word(one.host, at));
  gw_store_word(both.host, 1, gw_load_word(other.host, other_at));
  return compare_at(both, 0, 1);
}
