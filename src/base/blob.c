#include "base/blob.h"

#include "base/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void gw_blob_free(gw_blob *blob) {
  free(blob->data);
  *blob = (gw_blob){0};
}

gw_status gw_blob_copy(const void *data, size_t size, gw_blob *out_blob) {
  *out_blob = (gw_blob){gw_calloc(size + 1, 1), size};
  if (!out_blob->data) return GW_OUT_OF_MEMORY;
  if (size) memcpy(out_blob->data, data, size);
  return GW_OK;
}

static gw_status file_failure(const char *verb, const char *path) {
  int error = errno;
  return GW_FAIL_CODE(GW_IO_ERROR, error, "cannot %s %s: %s", verb, path, strerror(error));
}

static gw_status read_open_file(int file, const char *path, gw_blob *blob) {
  struct stat info;
  if (fstat(file, &info) != 0) return file_failure("read", path);
  if (!S_ISREG(info.st_mode)) return GW_FAIL(GW_IO_ERROR, "%s is not a regular file", path);
  blob->data = gw_calloc((size_t)info.st_size + 1, 1);
  if (!blob->data) return GW_OUT_OF_MEMORY;
  while (blob->size < (size_t)info.st_size) {
    ssize_t got =
        TEMP_FAILURE_RETRY(read(file, blob->data + blob->size, (size_t)info.st_size - blob->size));
    if (got < 0) return file_failure("read", path);
    if (got == 0) break;
    blob->size += (size_t)got;
  }
  return GW_OK;
}

gw_status gw_blob_read(int folder, const char *path, gw_blob *out_blob) {
  *out_blob = (gw_blob){0};
  int file = openat(folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return file_failure("open", path);
  gw_status status = read_open_file(file, path, out_blob);
  close(file);
  if (status != GW_OK) gw_blob_free(out_blob);
  return status;
}

gw_status gw_blob_write(int folder, const char *path, const void *data, size_t size) {
  int file = openat(folder, path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (file < 0) return file_failure("create", path);
  gw_status status = GW_OK;
  for (size_t done = 0; done < size && status == GW_OK;) {
    ssize_t put = TEMP_FAILURE_RETRY(write(file, (const char *)data + done, size - done));
    if (put < 0) status = file_failure("write", path);
    done += (size_t)put;
  }
  if (close(file) != 0 && status == GW_OK) status = file_failure("write", path);
  return status;
}

int gw_create_parents(int folder, const char *path) {
  int first_error = 0;
  for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
    char parent[PATH_MAX];
    snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
    if (mkdirat(folder, parent, 0700) != 0 && errno != EEXIST && !first_error) first_error = errno;
  }
  return first_error;
}

typedef struct blob_writer {
  gw_blob *blob;
  size_t room;
} blob_writer;

static ssize_t append_to_blob(void *cookie, const char *bytes, size_t count) {
  blob_writer *self = cookie;
  gw_blob *blob = self->blob;
  if (blob->size + count >= self->room) {
    size_t room = gw_max(blob->size + count + 1, 2 * self->room);
    char *larger = realloc(blob->data, room);
    if (!larger) return 0;
    blob->data = larger;
    self->room = room;
  }
  *(char *)mempcpy(blob->data + blob->size, bytes, count) = '\0';
  blob->size += count;
  return (ssize_t)count;
}

/* Serves only ftell. */
static int tell_end(void *cookie, off64_t *position, int from) {
  *position = (off64_t)((blob_writer *)cookie)->blob->size;
  return 0;
}

static int free_writer(void *cookie) {
  free(cookie);
  return 0;
}

/* Not open_memstream, which drops what it has no room for and reports nothing. */
FILE *gw_blob_open(gw_blob *out_blob) {
  static const cookie_io_functions_t CALLS = {NULL, append_to_blob, tell_end, free_writer};
  *out_blob = (gw_blob){0};
  blob_writer *writer = gw_calloc(1, sizeof *writer);
  if (!writer) return NULL;
  writer->blob = out_blob;
  FILE *stream = fopencookie(writer, "w", CALLS);
  if (!stream) free(writer);
  return stream;
}

gw_status gw_blob_close(FILE *stream, gw_blob *blob) {
  bool is_whole = stream && !ferror(stream);
  if (stream && fclose(stream) != 0) is_whole = false;
  if (is_whole) return blob->data ? GW_OK : gw_blob_copy("", 0, blob);
  gw_blob_free(blob);
  return GW_FAIL(GW_OUT_OF_MEMORY, "out of host memory for text");
}

gw_status gw_blob_print(gw_status (*print)(const void *context, FILE *out), const void *context,
                        gw_blob *out_blob) {
  FILE *out = gw_blob_open(out_blob);
  gw_status status = out ? print(context, out) : GW_OK;
  if (status == GW_OK) return gw_blob_close(out, out_blob);
  fclose(out);
  gw_blob_free(out_blob);
  return status;
}
