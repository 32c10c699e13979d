# The sweep of bad arguments.
# qemu keeps a record of every page that the DPUs ever reserved, which would fill the memory.
if(CMAKE_CROSSCOMPILING_EMULATOR)
  return()
endif()
set(parts choices.c dpu_calls.c handles.c operation_calls.c runtime_calls.c)
list(TRANSFORM parts PREPEND arguments/)
gangway_test_on_both(arguments/sweep ${parts} $<TARGET_OBJECTS:dpu_test_support>)
foreach(name arguments_sweep_test arguments_sweep_test_on_double)
  if(TEST ${name})
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT INCLUDE=${PROJECT_SOURCE_DIR}/include)
  endif()
endforeach()
