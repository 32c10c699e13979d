/* Sorts host arrays by way of a device: whole, or in pieces if it has no room for all. */
#ifndef GW_ARRAY_SORT_PIECES_H
#define GW_ARRAY_SORT_PIECES_H

#include "array/round_trip.h"

/* Takes one copy of the arrays in host memory. After a failure they hold all that they held. */
GW_MUST_CHECK gw_status gw_sort_in_pieces(gw_call *call, const gw_host_sort *sort,
                                          gw_sort_workspace workspace);

/* With as much of the device's memory as it needs or can get. */
GW_MUST_CHECK gw_status gw_sort_in_free_memory(gw_call *call, const gw_host_sort *sort);

#endif
