/* A sample recorded with -g shows its address only as the first frame of its call chain. There,
 * some versions of perf print the run-time address, and others the offset in the mapped file. */
#ifndef IMPORT_CALL_CHAIN_H
#define IMPORT_CALL_CHAIN_H
#include "import/tally.h"

enum frame_style { FRAMES_UNKNOWN, FRAMES_OF_ADDRESSES, FRAMES_OF_OFFSETS };

/* Each fails, with the reason only, if the frame can mean two places. `process` may be NULL. */

/* For a frame that names the binary as its file. The first that can tell sets `*style`. */
bool frame_locate_own(const struct binary *binary, const struct task *process,
                      const struct perf_frame *frame, enum frame_style *style, struct spot *spot,
                      struct error *err);
/* For a frame that names another file, or none. */
bool frame_locate_other(const struct binary *binary, const struct task *process,
                        const struct perf_frame *frame, struct spot *spot, struct error *err);
#endif
