/* Reads perf.data. */
#ifndef FORMAT_PERF_DATA_H
#define FORMAT_PERF_DATA_H
#include "format/perf/stream.h"

/* `in` is open, and `is_perf_data`. */
bool perf_data_read(struct input *in, const struct perf_consumer *consumer, struct error *err);
#endif
