#include "faults/scenario.h"

#include <string.h>

const char *sample;
char *output;

stage open_device(stage named) {
  STEP(gw_device_named(named.device_name, &named.device));
  STEP(gw_scope_create(gw_device_scope(named.device), &named.scope));
  named.stream = gw_default_stream(named.device);
  return named;
}

gw_span allocate_span(const stage *on, uint64_t bytes, unsigned flags) {
  gw_buffer buffer = {0};
  STEP(gw_allocate(on->scope, bytes, flags, &buffer));
  return gw_span_of(buffer, 0, bytes);
}

gw_span span_with(const stage *on, const void *contents, uint64_t bytes) {
  gw_span span = allocate_span(on, bytes, 0);
  STEP(gw_upload(on->stream, span, contents));
  return span;
}

bool span_holds(const stage *on, gw_span span, const void *contents) {
  memset(output, 0xee, span.bytes);
  STEP(gw_download(on->stream, output, span));
  return memcmp(output, contents, span.bytes) == 0;
}
