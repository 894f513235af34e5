/* uthash, with our answer to running out of memory. Include this, never <uthash.h>. */
#ifndef BASE_TABLES_H
#define BASE_TABLES_H
#include "base/memory.h"

#define uthash_fatal(message) out_of_memory()
#include <uthash.h>
#endif
