#include "faults/injection.h"

#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const char PROGRAM_START[] __asm__("__executable_start"), PROGRAM_END[] __asm__("etext");

static enum { IDLE, COUNTING, INJECTING } _Atomic mode;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static census *counted;
static fault plan;
static const void *boundary;
static atomic_uint visits;
static atomic_bool has_struck;
atomic_bool are_faults_paused;

void take_census(census *into, const void *outermost) {
  counted = into;
  counted->count = 0;
  boundary = outermost;
  mode = COUNTING;
}

void inject(fault planned, const void *outermost) {
  plan = planned;
  boundary = outermost;
  visits = 0;
  mode = INJECTING;
}

void stop_faults(void) {
  mode = IDLE;
}

bool fault_has_struck(void) {
  return has_struck;
}

const char *failed_call(void) {
  return plan.site ? plan.site->call : "";
}

void forget_fault(void) {
  has_struck = false;
}

/* Other libraries' frames are left out: they are not at one address in every process. */
static void trace(fault_site *site, const void *innermost) {
  void *frames[MOST_FRAMES - 1];
  int count = backtrace(frames, MOST_FRAMES - 1);
  uint32_t *next = site->frames;
  int first = 0;
  while (first < count && frames[first] != innermost) first++;
  for (int i = first; i < count && frames[i] != boundary; i++) {
    uintptr_t offset = (uintptr_t)frames[i] - (uintptr_t)PROGRAM_START;
    if (offset < (uintptr_t)(PROGRAM_END - PROGRAM_START)) *next++ = (uint32_t)offset - 1;
  }
}

static bool is_same(const fault_site *a, const fault_site *b) {
  return memcmp(a->frames, b->frames, sizeof a->frames) == 0 && strcmp(a->call, b->call) == 0;
}

static void count_visit(const fault_site *site) {
  pthread_mutex_lock(&lock);
  size_t index = 0;
  while (index < counted->count && !is_same(&counted->sites[index], site)) index++;
  if (index == MOST_SITES) abort();
  if (index == counted->count) counted->sites[counted->count++] = *site;
  counted->sites[index].visits++;
  pthread_mutex_unlock(&lock);
}

__attribute__((noinline)) bool must_fail(fault_kind kind, const char *call, int error) {
  unsigned now = mode;
  if (now == IDLE || are_faults_paused) return false;
  if (now == INJECTING) {
    bool is_planned = strcmp(call, plan.site->call) == 0;
    if (has_struck)
      return plan.lasts && (is_planned || (kind == ALLOCATION && plan.site->kind == ALLOCATION));
    if (!is_planned) return false;
  }
  fault_site here = {.kind = kind, .error = error};
  snprintf(here.call, sizeof here.call, "%s", call);
  trace(&here, __builtin_return_address(0));
  if (now == COUNTING) count_visit(&here);
  if (now == COUNTING || !is_same(&here, plan.site) || ++visits != plan.visit) return false;
  has_struck = true;
  return true;
}
