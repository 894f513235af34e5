/* -u: which functions get a unified diff. */
#ifndef DIFF_PATCH_H
#define DIFF_PATCH_H
#include "diff/story.h"

/* Replaces `patch` with the change's diff. False if none was asked for, or there is none. */
bool patch_make(struct text *patch, struct story *story, const struct change *change, bool colour);
#endif
