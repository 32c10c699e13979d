/* What the library has taken and not given back. */
#ifndef GW_TESTS_FAULTS_LEDGER_H
#define GW_TESTS_FAULTS_LEDGER_H

#include <stdbool.h>
#include <stdint.h>

#define RESOURCES(X)                                                                               \
  X(HEAP_BLOCKS)                                                                                   \
  X(MAPPED_BYTES)                                                                                  \
  X(FIBER_STACKS)                                                                                  \
  X(THREADS)                                                                                       \
  X(DESCRIPTORS)                                                                                   \
  X(STREAMS)                                                                                       \
  X(CHILD_PROCESSES)                                                                               \
  X(LIBRARIES)                                                                                     \
  X(DEVICE_ALLOCATIONS)                                                                            \
  X(DEVICE_STREAMS)                                                                                \
  X(DEVICE_EVENTS)                                                                                 \
  X(DEVICE_MODULES)                                                                                \
  X(DEVICE_GRAPHS) X(PUSHED_CONTEXTS) X(PEER_ACCESSES) X(VENDOR_HANDLES) X(TEMPORARY_FILES)

#define AS_ENUMERATOR(name) name,
typedef enum resource { RESOURCES(AS_ENUMERATOR) RESOURCE_COUNT } resource;

typedef struct ledger {
  int64_t held[RESOURCE_COUNT];
} ledger;

/* For what is only counted. */
void ledger_add(resource kind, int64_t amount);

/* For what has an identity, so that giving back another's, such as a block that libc allocated,
 * changes nothing. `ledger_remove` says whether it was there. */
void ledger_enter(resource kind, uintptr_t identity);
bool ledger_remove(resource kind, uintptr_t identity);

ledger ledger_read(void);
const char *resource_name(resource kind);

#endif
