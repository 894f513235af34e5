#ifndef BINARY_FAR_JUMPS_H
#define BINARY_FAR_JUMPS_H
#include "binary/tables.h"

/* Fills the binary's `far_jumps`. */
void far_jumps_find(struct binary *binary);
#endif
