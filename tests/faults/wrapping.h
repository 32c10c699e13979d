/* The build passes --wrap to the linker for each name that starts a line's WRAP or WRAP_PLAIN. */
#ifndef GW_TESTS_FAULTS_WRAPPING_H
#define GW_TESTS_FAULTS_WRAPPING_H

#include "faults/injection.h"
#include "faults/ledger.h"

#include <errno.h>

/* Heads the wrapper of `name`, which reaches the function itself as real_<name>. */
#define WRAP(name, result, parameters)                                                             \
  __typeof__(name) real_##name __asm__("__real_" #name), wrap_##name __asm__("__wrap_" #name);     \
  result wrap_##name parameters

static inline bool fails_with_errno(fault_kind kind, const char *call, int error) {
  bool fails = must_fail(kind, call, error);
  if (fails) errno = error;
  return fails;
}

/* In a wrapper: whether to fail. */
#define FAILS(kind, error) fails_with_errno(kind, &__func__[sizeof "wrap"], error)

/* A whole wrapper, for a call that leaves nothing to give back. */
// NOLINTBEGIN(bugprone-macro-parentheses): these are lists in their own parentheses
#define WRAP_PLAIN(name, kind, error, failure, result, parameters, arguments)                      \
  WRAP(name, result, parameters) {                                                                 \
    return FAILS(kind, error) ? (failure) : real_##name arguments;                                 \
  }
// NOLINTEND(bugprone-macro-parentheses)

#endif
