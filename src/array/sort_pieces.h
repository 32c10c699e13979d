/* Sorts more keys than a device has room for. */
#ifndef GW_ARRAY_SORT_PIECES_H
#define GW_ARRAY_SORT_PIECES_H

#include "runtime/call.h"

/* Device memory to sort in, aligned to 256 bytes. */
typedef struct gw_sort_workspace {
  uint64_t address, bytes;
} gw_sort_workspace;

/* Takes one copy of the keys in host memory. After a failure `keys` holds all that it held. */
GW_MUST_CHECK gw_status gw_sort_in_pieces(gw_call *call, gw_endpoint *keys, gw_type type,
                                          gw_sort_workspace workspace);

/* The room for a sort of `count` keys: the keys themselves, and then the back end's scratch. */
GW_MUST_CHECK gw_status gw_sort_workspace_bytes(gw_call *call, uint64_t count, gw_type type,
                                                uint64_t *out_bytes);

/* Uploads `from`, sorts it, and downloads it into `to`. */
GW_MUST_CHECK gw_status gw_sort_round_trip(gw_call *call, gw_endpoint *from, gw_endpoint *to,
                                           gw_type type, gw_sort_workspace workspace);

#endif
