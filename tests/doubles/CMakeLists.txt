add_library(driver_double SHARED arrays.c cuda_api.c driver.c graphs.c launches.c memory.c modules.c queue.c
                                 streams.c)
set_target_properties(driver_double PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)
target_link_libraries(driver_double PRIVATE cuda_headers gangway_archive)
target_link_options(driver_double PRIVATE LINKER:--wrap=getenv)

add_library(device_code_double SHARED device_code.c)
set_target_properties(device_code_double PROPERTIES OUTPUT_NAME gangway_cuda)
target_link_libraries(device_code_double PRIVATE driver_double gangway_archive)

# The real kernels, on a double of cudart. They take too long to compile for most tests to use them.
if(GANGWAY_DEVICE_CODE)
  add_library(real_device_code SHARED cudart.c $<TARGET_OBJECTS:gangway_cuda>)
  set_target_properties(real_device_code PROPERTIES OUTPUT_NAME gangway_cuda LINKER_LANGUAGE CXX
                        CUDA_RUNTIME_LIBRARY None
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/doubles/real)
  target_include_directories(real_device_code PRIVATE .. ../../include)
  target_link_libraries(real_device_code PRIVATE cuda_headers driver_double ${CMAKE_DL_LIBS})
  target_link_options(real_device_code PRIVATE -static-libstdc++ -static-libgcc
                      LINKER:-z,nodelete,-z,defs,--wrap=__cxa_atexit)
endif()

if(GANGWAY_HAS_CUFILE)
  set(cufile_double cufile_double)
  add_library(cufile_double SHARED cufile.c)
  set_target_properties(cufile_double PROPERTIES OUTPUT_NAME cufile SUFFIX .so.0)
  target_link_libraries(cufile_double PRIVATE cuda_headers)
endif()

if(GANGWAY_HAS_CURAND)
  set(curand_double curand_double)
  add_library(curand_double SHARED curand.c)
  set_target_properties(curand_double PROPERTIES OUTPUT_NAME curand SUFFIX .so.10)
  target_link_libraries(curand_double PRIVATE cuda_headers driver_double gangway_archive)
  add_dependencies(device_code_double curand_double)
endif()

foreach(target driver_double device_code_double ${cufile_double} ${curand_double})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/doubles)
  target_include_directories(${target} PRIVATE .. ../../include ../../src)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
endforeach()

# The runtime takes its device code from its own folder, so Java loads a copy of it from this one.
add_custom_target(runtime_beside_doubles
                  COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_LINKER_FILE:gangway>
                          ${CMAKE_BINARY_DIR}/doubles/
                  DEPENDS gangway device_code_double VERBATIM)
add_dependencies(java_test_libraries runtime_beside_doubles)

if(GANGWAY_HAS_CUBLAS)
  find_library(OPENBLAS openblas REQUIRED)
  add_library(cublas_double SHARED cublas.c)
  set_target_properties(cublas_double PROPERTIES OUTPUT_NAME cublas SUFFIX .so.13)
  add_custom_command(TARGET cublas_double POST_BUILD WORKING_DIRECTORY ${CMAKE_BINARY_DIR}/doubles
                     COMMAND ${CMAKE_COMMAND} -E copy libcublas.so.13 libcublas.so.12)
  add_library(hopper_code_double SHARED hopper_code.c)
  set_target_properties(hopper_code_double PROPERTIES OUTPUT_NAME gangway_hopper)
  foreach(target cublas_double hopper_code_double)
    set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/doubles)
    target_include_directories(${target} PRIVATE .. ../../include ../../src)
    target_link_libraries(${target} PRIVATE cuda_headers driver_double ${OPENBLAS})
    add_dependencies(device_code_double ${target})
  endforeach()
endif()

if(GANGWAY_HAS_CUFFT AND TARGET gangway_fft)
  add_library(cufft_double SHARED cufft.c)
  set_target_properties(cufft_double PROPERTIES OUTPUT_NAME cufft SUFFIX .so.12
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/doubles)
  target_include_directories(cufft_double PRIVATE .. ../../include ../../src)
  target_compile_definitions(cufft_double PRIVATE _GNU_SOURCE)
  target_link_libraries(cufft_double PRIVATE cuda_headers driver_double gangway_archive)
  add_custom_command(TARGET cufft_double POST_BUILD WORKING_DIRECTORY ${CMAKE_BINARY_DIR}/doubles
                     COMMAND ${CMAKE_COMMAND} -E copy libcufft.so.12 libcufft.so.11)
  add_dependencies(device_code_double cufft_double)
endif()

if(GANGWAY_HAS_CUSOLVER)
  add_library(cusolver_double SHARED cusolver.c)
  set_target_properties(cusolver_double PROPERTIES OUTPUT_NAME cusolver SUFFIX .so.12
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/doubles)
  add_custom_command(TARGET cusolver_double POST_BUILD WORKING_DIRECTORY ${CMAKE_BINARY_DIR}/doubles
                     COMMAND ${CMAKE_COMMAND} -E copy libcusolver.so.12 libcusolver.so.11)
  target_include_directories(cusolver_double PRIVATE .. ../../include)
  target_link_libraries(cusolver_double PRIVATE cuda_headers driver_double ${OPENBLAS})
  add_dependencies(device_code_double cusolver_double)
endif()
