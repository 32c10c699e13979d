/* The libraries behind the CUDA back end. They exist only where GW_WITH_CUDA is set. */
#ifndef GW_CUDA_LIBRARIES_H
#define GW_CUDA_LIBRARIES_H

#include "base/library.h"

extern gw_library gw_cuda_driver_library;
extern gw_library gw_cuda_device_library;
extern gw_library gw_cuda_hopper_library;
extern gw_library gw_nvrtc_library; /* where GW_WITH_NVRTC is set */

/* A library's files in CUDA 12 and 13, in either order, each list up to a NULL. */
typedef struct gw_cuda_files {
  const char *older_first[3], *newer_first[3];
} gw_cuda_files;
#define GW_CUDA_FILES(stem) {{stem ".so.12", stem ".so.13"}, {stem ".so.13", stem ".so.12"}}

/* A driver runs the code of any release with its own major number, but of no later one; and CUDA 13
 * has no code for the oldest GPUs that may have been noted. */
const char *const *gw_cuda_choose_files(const gw_cuda_files *files);
void gw_cuda_note_gpu(int major, int minor);

#endif
