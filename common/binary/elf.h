/* Reads an ELF file into a `struct binary`. */
#ifndef BINARY_ELF_H
#define BINARY_ELF_H
#include "base/error.h"
#include "binary/binary.h"

/* Opens a 64-bit executable or shared object. `path` must outlive the result. */
struct binary *binary_open(const char *path, struct error *err);
/* Like binary_open(), for a job that reads the code: refuses, with the cause, a file that is
 * stripped or is for a processor other than x86-64 and AArch64. */
struct binary *binary_open_code(const char *path, struct error *err);
/* The second half of binary_open_code(). After a failure the binary serves as before. */
bool binary_prepare_code(struct binary *binary, struct error *err);
/* Takes NULL too. */
void binary_close(struct binary *binary);
#endif
