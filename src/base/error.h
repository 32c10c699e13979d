/* How code inside the library fails: set this thread's message, return the status. */
#ifndef GW_BASE_ERROR_H
#define GW_BASE_ERROR_H

#include "gangway/status.h"

#include <stdatomic.h>
#include <stdint.h>

#define GW_TRY(call)                                                                               \
  do {                                                                                             \
    gw_status tried_status = (call);                                                               \
    if (tried_status != GW_OK) return tried_status;                                                \
  } while (0)

/* The arguments may include gw_error_message(), to add context to a deeper failure. */
__attribute__((format(printf, 2, 3), cold)) void gw_error_set(int code, const char *format, ...);

/* Macros, so that the compiler and the analyser see which status comes out. `code` is the CUresult
 * or errno. */
#define GW_FAIL_CODE(status, code, ...) (gw_error_set(code, __VA_ARGS__), (gw_status)(status))
#define GW_FAIL(status, ...) GW_FAIL_CODE(status, 0, __VA_ARGS__)

#define GW_REQUIRE(pointer)                                                                        \
  do {                                                                                             \
    if (!(pointer)) return GW_FAIL(GW_INVALID_ARGUMENT, "%s: %s is NULL", __func__, #pointer);     \
  } while (0)

/* Of a count of the caller's own elements, all that can be known is whether any object is so large.
 * That catches a negative number. */
#define GW_REQUIRE_COUNT(count, element_bytes)                                                     \
  do {                                                                                             \
    if ((count) > PTRDIFF_MAX / (element_bytes))                                                   \
      return GW_FAIL(GW_OUT_OF_RANGE, "%s: %s is negative, or more than any memory holds",         \
                     __func__, #count);                                                            \
  } while (0)

/* Whether an errno says only that the process is short of memory or descriptors just now. Such a
 * failure tells nothing of the file that was asked for, and is never remembered. */
bool gw_is_shortage(int error);
/* The same for the text of dlerror, which is all that the loader gives. */
bool gw_loader_was_short(const char *reason);
/* Said for want of address space, but also of a file on a noexec mount. */
#define GW_LOADER_CANNOT_MAP "failed to map segment"

/* calloc that sets the message when it gives NULL; the caller returns GW_OUT_OF_MEMORY. */
__attribute__((malloc)) void *gw_calloc(size_t count, size_t size);
/* The same for memory that need not be zeroed. */
__attribute__((malloc)) void *gw_malloc(size_t bytes);

/* The first of several threads' failures, kept for another thread or a later call. Starts zeroed.
 */
typedef struct gw_failure {
  atomic_bool claimed;
  _Atomic gw_status status;
  int code;
  char *message;
} gw_failure;

/* Keeps this thread's failure unless `status` is GW_OK or one is kept already. Returns `status`. */
gw_status gw_failure_keep(gw_failure *failure, gw_status status);
/* Makes the kept failure, if any, this thread's. */
gw_status gw_failure_raise(const gw_failure *failure);
/* The same, and frees it. No other thread may still use it. */
gw_status gw_failure_take(gw_failure *failure);
/* Frees it, and leaves this thread's message alone. */
void gw_failure_drop(gw_failure *failure);

static inline bool gw_failure_happened(const gw_failure *failure) {
  return atomic_load_explicit(&failure->status, memory_order_acquire) != GW_OK;
}

#endif
