/* One run of a scenario, and the judging of it. Whatever is wrong ends the process. */
#ifndef GW_TESTS_FAULTS_TRIAL_H
#define GW_TESTS_FAULTS_TRIAL_H

#include "faults/ledger.h"
#include "faults/scenario.h"

/* Folders within the working folder. */
#define CACHE_FOLDER "cache"
#define TEMPORARY_FOLDER "temporary"

typedef struct trial {
  const scenario *scenario;
  const char *device_name;
  bool is_double;
  census census;
  ledger usual; /* what is held after a run with no fault */
  fault fault;  /* with no site in a run that has none */
} trial;

enum { HAS_COMPLAINED = 3 }; /* an exit status */

/* Starts a report of what went wrong. */
void print_trial(const trial *self);

/* These come first, in this order. */
void find_usual_holdings(trial *self);
void find_sites(trial *self);

/* Whether the fault was reached, which another thread's taking the work can prevent. */
bool try_fault(trial *self, fault planned);

#endif
