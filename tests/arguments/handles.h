/* Choices of the runtime's objects: open, zero, closed, of another kind and made up. */
#ifndef GW_TESTS_ARGUMENTS_HANDLES_H
#define GW_TESTS_ARGUMENTS_HANDLES_H

#include "arguments/choices.h"

typedef uint64_t (*opener)(gw_scope owner);
uint64_t handle(const char *what, opener open);

gw_device *device(void);
gw_scope scope(void);
gw_stream stream(void);
gw_event event(void);
gw_recording recording(void);
gw_buffer buffer(void);
gw_span span(uint64_t bytes);
gw_endpoint *endpoint(size_t bytes);

#endif
