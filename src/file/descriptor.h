/* An open file and the system calls on it. A failure's message gives only the reason: the public
 * call puts the path and the range before it. */
#ifndef GW_FILE_DESCRIPTOR_H
#define GW_FILE_DESCRIPTOR_H

#include "gangway/file.h"

#include "base/endpoint.h"
#include "base/numbers.h"

#include <pthread.h>
#include <sys/types.h>

/* What direct I/O and GPUDirect Storage need of offsets and lengths. */
#define GW_DISK_BLOCK (4 * GW_KIB)

typedef struct gw_descriptor {
  const char *path;
  int fd;
  unsigned flags;
  bool is_regular; /* else a device, which has no size */
  dev_t device;
  ino_t inode;
  uint64_t bytes_at_open, written_at;
  bool is_for_one_call;
  atomic_bool was_sent; /* see gw_descriptor_send */
  pthread_mutex_t append_turn;

  pthread_mutex_t lock; /* guards the rest */
  bool has_tried_direct, has_tried_gpudirect, has_flushed_name;
  int direct_fd;
  int flush_error;
  void *cufile;
  atomic_bool has_lost_gpudirect;
} gw_descriptor;

__attribute__((cold)) void gw_errno_set(int error);
#define GW_FAIL_ERRNO(error) (gw_errno_set(error), GW_IO_ERROR)

/* It keeps the pointer to the path. After a failure there is nothing to close. */
GW_MUST_CHECK gw_status gw_descriptor_open(gw_descriptor *file, const char *path, unsigned flags);
/* Gives the errno of a write that the file system put off until now, or 0. */
int gw_descriptor_close(gw_descriptor *file);

/* The same file opened for direct I/O, or -1 where that cannot be had. */
int gw_descriptor_direct(gw_descriptor *file);

/* Whether the page cache is all there is between us and a disk: no network, no cache of the file
 * system's own, no compression. Only there do mappings, reservations and direct reads pay. */
bool gw_descriptor_is_local(const gw_descriptor *file);

GW_MUST_CHECK gw_status gw_descriptor_size(const gw_descriptor *file, uint64_t *out_bytes);
GW_MUST_CHECK gw_status gw_descriptor_truncate(const gw_descriptor *file, uint64_t bytes);
/* Learns now of the failures that a network file system would report only on closing, which
 * then has nothing to report. */
GW_MUST_CHECK gw_status gw_descriptor_send(gw_descriptor *file);
GW_MUST_CHECK gw_status gw_descriptor_flush(gw_descriptor *file);

/* Reads for GW_UPLOAD, or writes, all the bytes, however many calls that takes. */
GW_MUST_CHECK gw_status gw_fd_move(int fd, gw_direction direction, uint64_t offset, void *memory,
                                   size_t bytes);

#endif
