/* Bytes that their holder frees: whole files, and text that is printed piece by piece. */
#ifndef GW_BASE_BLOB_H
#define GW_BASE_BLOB_H

#include "base/error.h"

#include <stdio.h>

/* A NUL follows the bytes, so text can be used as it is. */
typedef struct gw_blob {
  char *data;
  size_t size;
} gw_blob;

void gw_blob_free(gw_blob *blob);
GW_MUST_CHECK gw_status gw_blob_copy(const void *data, size_t size, gw_blob *out_blob);

/* A relative `path` starts at the open `folder`, which may be AT_FDCWD. Regular files only. */
GW_MUST_CHECK gw_status gw_blob_read(int folder, const char *path, gw_blob *out_blob);
/* Creates or replaces a file that only this user can read. */
GW_MUST_CHECK gw_status gw_blob_write(int folder, const char *path, const void *data, size_t size);
/* Creates, for this user alone, the folders before the last slash of `path`. Gives the first
 * errno, or 0. */
int gw_create_parents(int folder, const char *path);

/* A stream that appends to the blob, or NULL. Closing it tells whether all that was written is
 * there, and fails for NULL. */
FILE *gw_blob_open(gw_blob *out_blob);
GW_MUST_CHECK gw_status gw_blob_close(FILE *stream, gw_blob *blob);

/* Collects what `print` writes. */
GW_MUST_CHECK gw_status gw_blob_print(gw_status (*print)(const void *context, FILE *out),
                                      const void *context, gw_blob *out_blob);

#endif
