/* The last pass of match_functions(): pairs what is alike in code, neighbours and name. */
#ifndef MATCH_SIMILAR_H
#define MATCH_SIMILAR_H
#include "match/matching.h"

void match_similar(struct matching *matching);
#endif
