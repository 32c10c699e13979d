target_sources(gangway_objects PRIVATE
  blob.c
  bytes.c
  cache.c
  command.c
  device_headers.c
  endpoint.c
  error.c
  handle.c
  fiber.c
  host_compiler.c
  instance.c
  library.c
  loops.c
  machine.c
  settings.c
  sha256.c
  signature.c
  sources.c
  symbols.c
  tokens.c
  wait.c
  workers.c
  workspace.c
)
gangway_embed(gw_device_headers device gw_context.h gw_limits.hpp gw_parameter_code.h
              gw_signature.hpp gw_standard.hpp gw_std_names.hpp
              ../../../include/gangway_philox.h)
