/* The unwind tables, which say where functions lie, and the exception tables that they lead to. */
#ifndef BINARY_UNWIND_H
#define BINARY_UNWIND_H
#include "binary/tables.h"

/* Sets the tables' `unwind_entries` from .eh_frame, as far as it makes sense. */
void unwind_read(struct binary *binary);

/* The calls between two addresses resume at the third if they throw. */
struct call_site {
  uint64_t address, end, landing_pad;
};

typedef ARRAY(struct call_site) call_site_list;

/* Appends the call sites that have a landing pad, for the function that starts at `address`. */
void unwind_call_sites(const struct binary *binary, uint64_t address, call_site_list *sites);
#endif
