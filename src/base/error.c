#include "base/error.h"

#include "base/thread_slot.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char NO_ROOM_FOR_MESSAGE[] = "out of host memory while describing an error";

/* A message's start needs no allocation, so it is there when memory has run out. */
static _Thread_local char message_start[512];
static gw_thread_slot long_message = {.end = free};
static _Thread_local int latest_code;

void gw_error_set(int code, const char *format, ...) {
  char start[sizeof message_start];
  char *whole = NULL;
  va_list arguments;
  va_start(arguments, format);
  bool is_long = vsnprintf(start, sizeof start, format, arguments) >= (int)sizeof start;
  va_end(arguments);
  va_start(arguments, format);
  if (is_long && vasprintf(&whole, format, arguments) < 0) whole = NULL;
  va_end(arguments);

  char *previous = gw_thread_slot_get(&long_message);
  if (whole || previous) free(gw_thread_slot_set(&long_message, whole) ? previous : whole);
  memcpy(message_start, start, strlen(start) + 1);
  latest_code = code;
}

const char *gw_error_message(void) {
  const char *whole = gw_thread_slot_get(&long_message);
  return whole ? whole : message_start;
}

bool gw_is_shortage(int error) {
  return error == ENOMEM || error == EMFILE || error == ENFILE;
}

bool gw_loader_was_short(const char *reason) {
  return strstr(reason, strerror(ENOMEM)) || strstr(reason, strerror(EMFILE)) ||
         strstr(reason, strerror(ENFILE)) || strstr(reason, GW_LOADER_CANNOT_MAP);
}

int gw_error_code(void) {
  return latest_code;
}

const char *gw_version(void) {
  return GW_VERSION;
}

void *gw_calloc(size_t count, size_t size) {
  void *memory = calloc(count ? count : 1, size ? size : 1);
  if (!memory) gw_error_set(0, "out of host memory for %zu items of %zu bytes", count, size);
  return memory;
}

void *gw_malloc(size_t bytes) {
  void *memory = malloc(bytes ? bytes : 1);
  if (!memory) gw_error_set(0, "out of host memory for %zu bytes", bytes);
  return memory;
}

gw_status gw_failure_keep(gw_failure *failure, gw_status status) {
  if (status == GW_OK || atomic_exchange(&failure->claimed, true)) return status;
  failure->code = gw_error_code();
  failure->message = strdup(gw_error_message());
  atomic_store_explicit(&failure->status, status, memory_order_release);
  return status;
}

gw_status gw_failure_raise(const gw_failure *failure) {
  if (!gw_failure_happened(failure)) return GW_OK;
  gw_error_set(failure->code, "%s", failure->message ? failure->message : NO_ROOM_FOR_MESSAGE);
  return failure->status;
}

void gw_failure_drop(gw_failure *failure) {
  free(failure->message);
  *failure = (gw_failure){0};
}

gw_status gw_failure_take(gw_failure *failure) {
  gw_status status = gw_failure_raise(failure);
  gw_failure_drop(failure);
  return status;
}
