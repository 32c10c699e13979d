/* A segment of a file as the destination of a download.
 *
 * Linux lets one thread at a time write to a file, at the speed of one core. So while one does, the
 * others put their pieces into the same page cache through a mapping, which takes no such turn. */
#include "file/segments.h"

#include "file/pages.h"
#include "file/swap.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define PARALLEL_FROM (8 * GW_MIB)
#define PIECE GW_MIB
#define SMALLEST_PIECE                                                                             \
  (64 * GW_KIB) /* a system call costs as much as writing a quarter of this                        \
                 */
#define SWAP_BYTES (128 * GW_KIB)
enum { THREADS_WITHOUT_MAPPING = 4 };

typedef struct writer {
  gw_endpoint base;
  const gw_file_job *segment;
  gw_pages pages;
  atomic_bool may_store;
  pthread_mutex_t turn;
} writer;

/* A page of old data that is not cached would be read from the disk only to be replaced. */
static bool store(writer *self, uint64_t offset, const void *from, size_t bytes) {
  if (offset < self->segment->zeros_from && !gw_pages_are_cached(&self->pages, offset, bytes))
    return false;
  if (gw_pages_store(&self->pages, offset, from, bytes)) return true;
  self->may_store = false; /* the ordinary write either succeeds or finds the true cause */
  return false;
}

static gw_status put(writer *self, uint64_t offset, const void *from, size_t bytes) {
  bool has_turn = self->may_store && pthread_mutex_trylock(&self->turn) == 0;
  if (!has_turn && self->may_store && store(self, offset, from, bytes)) return GW_OK;
  gw_status status = gw_fd_move(self->segment->file->fd, GW_DOWNLOAD, offset, (void *)from, bytes);
  if (has_turn) pthread_mutex_unlock(&self->turn);
  return status;
}

/* The source may be the user's array itself, so it cannot be swapped where it is. */
static gw_status put_swapped(writer *self, uint64_t offset, const char *from, size_t bytes) {
  void *swapped = gw_malloc(gw_min(bytes, SWAP_BYTES));
  if (!swapped) return GW_OUT_OF_MEMORY;
  gw_status status = GW_OK;
  for (size_t done = 0; done < bytes && status == GW_OK; done += SWAP_BYTES) {
    size_t part = gw_min(bytes - done, SWAP_BYTES);
    gw_swap_bytes(swapped, from + done, part, self->segment->options.swap_width);
    status = put(self, offset + done, swapped, part);
  }
  free(swapped);
  return status;
}

static gw_status write_piece(gw_endpoint *endpoint, uint64_t offset, const void *from,
                             size_t bytes) {
  writer *self = (writer *)endpoint;
  offset += self->segment->offset;
  return self->segment->options.swap_width > 1 ? put_swapped(self, offset, from, bytes)
                                               : put(self, offset, from, bytes);
}

gw_status gw_segment_write(const gw_file_job *segment) {
  uint64_t bytes = segment->span.bytes;
  writer self = {.base = {.bytes = bytes, .write = write_piece, .may_block = true},
                 .segment = segment,
                 .turn = PTHREAD_MUTEX_INITIALIZER};
  if (bytes < PARALLEL_FROM) {
    self.base.max_threads = 1;
    self.base.piece_bytes = (unsigned)gw_clamp(bytes / 2, SMALLEST_PIECE, PIECE);
  } else {
    if (segment->is_reserved)
      self.pages = gw_pages_map(segment->file, segment->offset, bytes, true);
    self.may_store = self.pages.mapping != NULL;
    self.base.max_threads = self.may_store ? 0 : THREADS_WITHOUT_MAPPING;
    self.base.piece_bytes = PIECE;
  }
  gw_status status =
      gw_download_endpoint(segment->stream, &self.base, segment->span, gw_one_row(bytes));
  gw_pages_unmap(&self.pages);
  pthread_mutex_destroy(&self.turn);
  return status;
}

/* The kernel's own refusal comes with SIGXFSZ, which ends a process that does not handle it. */
static gw_status require_within_limit(uint64_t end) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || end <= limit.rlim_cur) return GW_OK;
  return GW_FAIL_CODE(GW_IO_ERROR, EFBIG,
                      "this process may write no file past %" PRIu64
                      " bytes (errno %d); raise it with ulimit -f",
                      (uint64_t)limit.rlim_cur, EFBIG);
}

gw_status gw_file_job_reserve(gw_file_job *job) {
  uint64_t bytes = job->span.bytes;
  if (!bytes || !job->file->is_regular) return GW_OK;
  GW_TRY(require_within_limit(job->offset + bytes));
  if (bytes < PARALLEL_FROM || !gw_descriptor_is_local(job->file)) return GW_OK;
  GW_TRY(gw_descriptor_size(job->file, &job->zeros_from));
  job->is_reserved =
      TEMP_FAILURE_RETRY(fallocate(job->file->fd, 0, (off_t)job->offset, (off_t)bytes)) == 0;
  bool has_no_room = !job->is_reserved && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG);
  return has_no_room ? GW_FAIL_ERRNO(errno) : GW_OK;
}
