/* Loads code into the driver, and launches its kernels. */
#include "cuda/program/program.h"

#include "base/numbers.h"
#include "cuda/context.h"
#include "cuda/program/image.h"
#include "cuda/program/kernel_list.h"

#include <alloca.h>
#include <stdlib.h>
#include <string.h>

enum {
  LOG_BYTES = 16384,
  SHARED_BYTES_UNASKED = 48 * 1024,
  MOST_PARAMETERS = 4096,
  DESCRIBING_DRIVER = 12040,
};

typedef struct entry_point {
  CUfunction handle;
  int most_dynamic_bytes;
  atomic_bool may_use_most;
} entry_point;

typedef struct module {
  gw_module base;
  CUmodule handle;
  gw_blob list;
  gw_kernel_info *kernels;
  entry_point *entries;
} module;

static gw_status limits(void *device, gw_launch_limits *out_limits) {
  static const CUdevice_attribute ATTRIBUTES[] = {
      CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
      CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
      CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z,
      CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
      CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
      CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z,
      CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
      CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN};
  unsigned values[GW_COUNT_OF(ATTRIBUTES)];
  CUdevice gpu = 0;
  GW_TRY(GW_CUDA(DeviceGet, &gpu, ((const gw_device_info *)device)->ordinal));
  for (size_t i = 0; i < GW_COUNT_OF(ATTRIBUTES); i++)
    GW_TRY(GW_CUDA(DeviceGetAttribute, (int *)&values[i], ATTRIBUTES[i], gpu));
  *out_limits = (gw_launch_limits){{values[0], values[1], values[2]},
                                   {values[3], values[4], values[5]},
                                   values[6],
                                   gw_max(values[7], SHARED_BYTES_UNASKED)};
  return GW_OK;
}

static bool blames_code(int result) {
  return result == CUDA_ERROR_INVALID_IMAGE || result == CUDA_ERROR_NO_BINARY_FOR_GPU ||
         result == CUDA_ERROR_INVALID_PTX || result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ||
         result == CUDA_ERROR_JIT_COMPILER_NOT_FOUND || result == CUDA_ERROR_INVALID_SOURCE ||
         result == CUDA_ERROR_JIT_COMPILATION_DISABLED ||
         result == CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND;
}

static gw_status try_code(const gw_device_info *device, const gw_blob *code, CUmodule *out_module) {
  char log[LOG_BYTES] = "";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, gw_pointer(sizeof log - 1)};
  CUmodule loaded = NULL;
  gw_status status =
      GW_CUDA(ModuleLoadDataEx, &loaded, code->data, GW_COUNT_OF(options), options, values);
  if (status == GW_OK) *out_module = loaded;
  if (status == GW_OK || !blames_code(gw_error_code())) return status;
  return GW_FAIL_CODE(GW_COMPILE_ERROR, gw_error_code(),
                      "%s (sm_%d%d, with a driver for %s) cannot run this code: %s%s%s",
                      device->name, device->compute_major, device->compute_minor,
                      gw_cuda_driver_library.version, gw_error_message(), *log ? "\n" : "", log);
}

/* A compiler marks PTX with its own version even if it uses nothing that is new. An older driver
 * refuses that mark, but under an older one refuses only the features that it lacks. */
static gw_status load_code(const gw_device_info *device, gw_blob *code, CUmodule *out_module) {
  gw_status status = try_code(device, code, out_module);
  while (status != GW_OK && gw_error_code() == CUDA_ERROR_UNSUPPORTED_PTX_VERSION &&
         gw_ptx_lower_version(code->data))
    status = try_code(device, code, out_module);
  return status;
}

/* The calls by which a driver tells what a cubin or fatbin holds. They give only sizes. */
typedef struct describer {
  CUmodule module;
  CUresult (*count)(unsigned *out_count, CUmodule module);
  CUresult (*enumerate)(CUfunction *out_functions, unsigned count, CUmodule module);
  CUresult (*name)(const char **out_name, CUfunction function);
  CUresult (*parameter)(CUfunction function, size_t index, size_t *out_offset, size_t *out_size);
} describer;

static gw_status describe_function(const describer *driver, CUfunction function,
                                   gw_parameter *parameters, FILE *list) {
  const char *name = NULL;
  GW_TRY(gw_cuda_check(driver->name(&name, function), "cuFuncGetName"));
  GW_TRY(GW_CUDA(ModuleGetFunction, &function, driver->module, name)); /* it may be half loaded */
  size_t count = 0;
  for (; count <= MOST_PARAMETERS; count++) {
    size_t offset = 0;
    size_t size = 0;
    CUresult result = driver->parameter(function, count, &offset, &size);
    if (result == CUDA_ERROR_INVALID_VALUE) break; /* past the last */
    GW_TRY(gw_cuda_check(result, "cuFuncGetParamInfo"));
    parameters[count] = (gw_parameter){
        .type = {GW_VALUE_UNKNOWN, (uint32_t)size}, .alignment = 1, .offset = (uint32_t)offset};
  }
  gw_kernel_list_add(list, name, strlen(name), parameters, count);
  return GW_OK;
}

static gw_status print_functions(const void *context, FILE *list) {
  const describer *driver = context;
  unsigned count = 0;
  GW_TRY(gw_cuda_check(driver->count(&count, driver->module), "cuModuleGetFunctionCount"));
  CUfunction *functions = (CUfunction *)gw_calloc(count, sizeof(CUfunction));
  gw_parameter *parameters = gw_malloc((MOST_PARAMETERS + 1) * sizeof *parameters);
  gw_status status = functions && parameters ? GW_OK : GW_OUT_OF_MEMORY;
  if (status == GW_OK && count)
    status = gw_cuda_check(driver->enumerate(functions, count, driver->module),
                           "cuModuleEnumerateFunctions");
  for (unsigned i = 0; i < count && status == GW_OK; i++)
    status = describe_function(driver, functions[i], parameters, list);
  free((void *)functions);
  free(parameters);
  return status;
}

static gw_status ask_driver(CUmodule handle, gw_blob *out_list) {
  if (gw_driver.version < DESCRIBING_DRIVER)
    return GW_FAIL(GW_UNAVAILABLE,
                   "a driver for %s cannot tell the parameters of a cubin's or fatbin's kernels. "
                   "Install version 550 or later, or give Gangway PTX or source.",
                   gw_cuda_driver_library.version);
  describer driver = {.module = handle};
  GW_TRY(gw_driver_find("cuModuleGetFunctionCount", DESCRIBING_DRIVER, (void *)&driver.count));
  GW_TRY(
      gw_driver_find("cuModuleEnumerateFunctions", DESCRIBING_DRIVER, (void *)&driver.enumerate));
  GW_TRY(gw_driver_find("cuFuncGetName", DESCRIBING_DRIVER, (void *)&driver.name));
  GW_TRY(gw_driver_find("cuFuncGetParamInfo", DESCRIBING_DRIVER, (void *)&driver.parameter));
  return gw_blob_print(print_functions, &driver, out_list);
}

static gw_status add_kernel(module *self, const gw_listed_kernel *listed, size_t shared_limit) {
  size_t count = listed->parameter_count;
  const char *symbol = gw_listed_symbol(listed);
  if (count > MOST_PARAMETERS)
    return GW_FAIL(GW_COMPILE_ERROR, "%s has more than %d parameters", symbol, MOST_PARAMETERS);
  CUfunction function = NULL;
  int threads = 0;
  int shared_bytes = 0;
  GW_TRY(GW_CUDA(ModuleGetFunction, &function, self->handle, symbol));
  GW_TRY(GW_CUDA(FuncGetAttribute, &threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
  GW_TRY(GW_CUDA(FuncGetAttribute, &shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function));
  entry_point *entry = &self->entries[self->base.kernel_count];
  *entry =
      (entry_point){.handle = function, .most_dynamic_bytes = (int)shared_limit - shared_bytes};
  const gw_parameter *last = count ? &listed->parameters[count - 1] : NULL;
  self->kernels[self->base.kernel_count++] =
      (gw_kernel_info){.symbol = symbol,
                       .function = entry,
                       .native = function,
                       .parameters = listed->parameters,
                       .parameter_count = count,
                       .argument_bytes = last ? last->offset + last->type.size : 0,
                       .max_block_threads = (unsigned)threads,
                       .static_shared_bytes = (size_t)shared_bytes};
  return GW_OK;
}

static gw_status set_up(module *self, gw_device_info *device, gw_gpu_image *image) {
  GW_TRY(load_code(device, &image->code, &self->handle));
  self->list = image->kernels;
  image->kernels = (gw_blob){0};
  if (!self->list.data) GW_TRY(ask_driver(self->handle, &self->list));
  size_t count = gw_kernel_list_count(&self->list);
  self->base.kernels = self->kernels = gw_calloc(count, sizeof *self->kernels);
  self->entries = gw_calloc(count, sizeof *self->entries);
  if (!self->kernels || !self->entries) return GW_OUT_OF_MEMORY;
  gw_launch_limits most;
  GW_TRY(limits(device, &most));
  GW_EACH_KERNEL (listed, &self->list) GW_TRY(add_kernel(self, listed, most.shared_bytes));
  return GW_OK;
}

static void unload(gw_module *base) {
  module *self = (module *)base;
  if (self->handle) gw_driver.ModuleUnload(self->handle);
  gw_blob_free(&self->list);
  free(self->kernels);
  free(self->entries);
  free(self);
}

static gw_status load(void *device, const void *code, size_t bytes, gw_module **out_module) {
  module *self = gw_calloc(1, sizeof *self);
  if (!self) return GW_OUT_OF_MEMORY;
  gw_gpu_image image = {0};
  gw_status status = gw_gpu_image_decode(code, bytes, &image);
  if (status == GW_OK) status = set_up(self, device, &image);
  gw_gpu_image_free(&image);
  if (status == GW_OK) {
    *out_module = &self->base;
  } else {
    unload(&self->base);
  }
  return status;
}

static gw_status find_global(gw_module *base, const char *symbol, uint64_t *out_address,
                             uint64_t *out_bytes) {
  CUdeviceptr address = 0;
  CUresult result =
      gw_driver.ModuleGetGlobal(&address, out_bytes, ((module *)base)->handle, symbol);
  *out_address = address;
  if (result != CUDA_ERROR_NOT_FOUND && result != CUDA_ERROR_INVALID_VALUE)
    return gw_cuda_check(result, "cuModuleGetGlobal");
  return GW_FAIL(GW_INVALID_ARGUMENT, "the program has no __device__ or __constant__ variable %s",
                 symbol);
}

static gw_status launch(const gw_kernel_info *kernel, const gw_launch_shape *shape,
                        const void *arguments, void *stream) {
  entry_point *entry = kernel->function;
  if (kernel->static_shared_bytes + shape->shared_bytes > SHARED_BYTES_UNASKED &&
      !entry->may_use_most) {
    GW_TRY(GW_CUDA(FuncSetAttribute, entry->handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                   entry->most_dynamic_bytes));
    entry->may_use_most = true;
  }
  const void **values = (const void **)alloca((kernel->parameter_count + 1) * sizeof *values);
  for (size_t i = 0; i < kernel->parameter_count; i++)
    values[i] = (const char *)arguments + kernel->parameters[i].offset;
  return GW_CUDA(LaunchKernel, entry->handle, shape->grid[0], shape->grid[1], shape->grid[2],
                 shape->block[0], shape->block[1], shape->block[2], shape->shared_bytes, stream,
                 kernel->parameter_count ? (void **)values : NULL, NULL);
}

static gw_status prefer_cache(const gw_kernel_info *kernel, gw_cache_preference preference) {
  const entry_point *entry = kernel->function;
  return GW_CUDA(FuncSetCacheConfig, entry->handle, (CUfunc_cache)preference);
}

static const CUlimit LIMITS[] = {[GW_THREAD_STACK_BYTES] = CU_LIMIT_STACK_SIZE,
                                 [GW_PRINTF_BYTES] = CU_LIMIT_PRINTF_FIFO_SIZE,
                                 [GW_HEAP_BYTES] = CU_LIMIT_MALLOC_HEAP_SIZE};

static gw_status get_setting(gw_kernel_setting setting, uint64_t *out_value) {
  if (setting != GW_CACHE_PREFERENCE) return GW_CUDA(CtxGetLimit, out_value, LIMITS[setting]);
  CUfunc_cache preference = CU_FUNC_CACHE_PREFER_NONE;
  GW_TRY(GW_CUDA(CtxGetCacheConfig, &preference));
  *out_value = preference;
  return GW_OK;
}

static gw_status set_setting(gw_kernel_setting setting, uint64_t value) {
  return setting == GW_CACHE_PREFERENCE ? GW_CUDA(CtxSetCacheConfig, (CUfunc_cache)value)
                                        : GW_CUDA(CtxSetLimit, LIMITS[setting], value);
}

const gw_program_backend gw_cuda_programs = {.build = gw_cuda_build,
                                             .load = load,
                                             .unload = unload,
                                             .find_global = find_global,
                                             .launch = launch,
                                             .limits = limits,
                                             .prefer_cache = prefer_cache,
                                             .get_setting = get_setting,
                                             .set_setting = set_setting};
