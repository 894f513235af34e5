/* BOLT has two names for a local function: "f/1", and "f/FILE/1" in profiles of a binary made with
 * --enable-bat. If a profile uses both, llvm-bolt keeps the counts of only one. */
#ifndef BUILDS_LOCAL_NAMES_H
#define BUILDS_LOCAL_NAMES_H
#include "model/profile.h"

/* Adds each "f/FILE/N" to the "f/N" that has the same code. Returns false if two names remain that
 * may be one function; `err` names them, and the profile is valid all the same. */
bool local_names_fold(struct profile *profile, struct error *err);
#endif
