/* A pointer for each thread, which is handed to `end` when the thread ends. */
#ifndef GW_BASE_THREAD_SLOT_H
#define GW_BASE_THREAD_SLOT_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* A static variable, with all but `end` left zero. */
typedef struct gw_thread_slot {
  void (*end)(void *value);
  pthread_mutex_t lock;
  atomic_bool has_key;
  pthread_key_t key;
} gw_thread_slot;

static inline void *gw_thread_slot_get(gw_thread_slot *slot) {
  return slot->has_key ? pthread_getspecific(slot->key) : NULL;
}

/* False if the process has no room for it, which a later call may find. */
static inline bool gw_thread_slot_set(gw_thread_slot *slot, void *value) {
  pthread_mutex_lock(&slot->lock);
  if (!slot->has_key) slot->has_key = pthread_key_create(&slot->key, slot->end) == 0;
  pthread_mutex_unlock(&slot->lock);
  return slot->has_key && pthread_setspecific(slot->key, value) == 0;
}

#endif
