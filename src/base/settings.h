/* Environment variables whose values have a form. An empty one counts as unset. */
#ifndef GW_BASE_SETTINGS_H
#define GW_BASE_SETTINGS_H

#include "base/error.h"

/* Refuses a value that would otherwise be passed over unseen. */
GW_MUST_CHECK gw_status gw_settings_check(void);

/* `otherwise` stands for unset and for 0. */
uint64_t gw_setting_number(const char *name, uint64_t otherwise);
bool gw_setting_is(const char *name, const char *word);

#endif
