#include "faults/ledger.h"

#include <pthread.h>
#include <stdlib.h>

enum { MOST_ENTRIES = 4096 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ledger totals;
static size_t entry_count;
static struct entry {
  resource kind;
  uintptr_t identity;
} entries[MOST_ENTRIES];

void ledger_add(resource kind, int64_t amount) {
  pthread_mutex_lock(&lock);
  totals.held[kind] += amount;
  pthread_mutex_unlock(&lock);
}

void ledger_enter(resource kind, uintptr_t identity) {
  pthread_mutex_lock(&lock);
  if (entry_count == MOST_ENTRIES) abort();
  entries[entry_count++] = (struct entry){kind, identity};
  totals.held[kind]++;
  pthread_mutex_unlock(&lock);
}

bool ledger_remove(resource kind, uintptr_t identity) {
  pthread_mutex_lock(&lock);
  size_t after = entry_count;
  while (after && (entries[after - 1].kind != kind || entries[after - 1].identity != identity))
    after--;
  if (after) {
    entries[after - 1] = entries[--entry_count];
    totals.held[kind]--;
  }
  pthread_mutex_unlock(&lock);
  return after != 0;
}

ledger ledger_read(void) {
  pthread_mutex_lock(&lock);
  ledger copy = totals;
  pthread_mutex_unlock(&lock);
  return copy;
}

const char *resource_name(resource kind) {
#define AS_TEXT(name) #name,
  static const char *const NAMES[] = {RESOURCES(AS_TEXT)};
  return NAMES[kind];
}
