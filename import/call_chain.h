/* A sample recorded with -g shows its address only as the first frame of its call chain. There,
 * some versions of perf print the run-time address, and others the offset in the mapped file. */
#ifndef IMPORT_CALL_CHAIN_H
#define IMPORT_CALL_CHAIN_H
#include "import/counts.h"

enum frame_style { FRAMES_UNKNOWN, FRAMES_OF_ADDRESSES, FRAMES_OF_OFFSETS };

/* `*found` comes in as the place of the frame if it holds an address, and goes out as its real one.
 * `names_binary` says that perf gives the binary as its file. The first frame that can tell sets
 * `*style`. Fails, with the reason only, if the frame can mean two places. */
bool frame_locate(const struct binary *binary, const struct perf_sample *frame, bool names_binary,
                  enum frame_style *style, struct sample_address *found, struct error *err);
#endif
