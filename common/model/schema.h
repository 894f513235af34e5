/* The YAML keys of every BOLT release, as one table: the reader, the writer, boltprof-check and
 * --for-bolt all work from it. To teach the toolkit a new key or release, edit SCHEMA or
 * RELEASES. */
#ifndef MODEL_SCHEMA_H
#define MODEL_SCHEMA_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The kinds of map in a profile. */
enum level {
  LEVEL_TOP,
  LEVEL_HEADER,
  LEVEL_FUNCTION,
  LEVEL_BLOCK,
  LEVEL_CALL,
  LEVEL_SUCCESSOR,
  LEVEL_PSEUDO_PROBE,
  LEVEL_PROBE,
  LEVEL_INLINE_NODE,
  LEVEL_PROBE_TABLE,
  LEVEL_COUNT,
  LEVEL_NONE = LEVEL_COUNT,
};

enum value_type {
  TYPE_U32,
  TYPE_U64,
  TYPE_HEX32,
  TYPE_HEX64,
  TYPE_BOOL,
  TYPE_STRING,
  TYPE_MAP, /* Of the key's `inner` level. */
};

enum {
  IS_LIST = 1,           /* The value is a list of the type. */
  IS_PROBE = 2,          /* Describes pseudo probes: carried as an attribute, never added. */
  IS_ALWAYS_WRITTEN = 4, /* Optional, but its absence shows a writer that does not know it. */
};

enum {
  WAS_RUN = 1, /* Our tests ran it. What we say of the others rests on LLVM's history. */
  TAKES_REPEATED_KEYS = 2,
  SKIPS_UNKNOWN_KEYS = 4,
  READS_EVERY_TRACE = 8,       /* The pre-aggregated records r, T, R, S and E. */
  SAMPLES_NEED_FULL_MODE = 16, /* It applies plain samples only with --lite=0. */
};

/* Each release and its traits, without gaps. */
#define RELEASES(RELEASE)                                                                          \
  RELEASE(15, WAS_RUN | TAKES_REPEATED_KEYS | SAMPLES_NEED_FULL_MODE)                              \
  RELEASE(16, WAS_RUN | TAKES_REPEATED_KEYS)                                                       \
  RELEASE(17, 0)                                                                                   \
  RELEASE(18, 0)                                                                                   \
  RELEASE(19, WAS_RUN)                                                                             \
  RELEASE(20, SKIPS_UNKNOWN_KEYS)                                                                  \
  RELEASE(21, SKIPS_UNKNOWN_KEYS | READS_EVERY_TRACE)                                              \
  RELEASE(22, WAS_RUN | SKIPS_UNKNOWN_KEYS | READS_EVERY_TRACE)

/* `last` of a key that the newest release still has. */
enum { NEWEST = UINT16_MAX };

/* Name, level, spelling, type, inner level, traits, default (NULL if required), and the first and
 * last release that know the key. Within a level, in the order that BOLT writes. */
/* clang-format off */
#define SCHEMA(KEY)                                                                                                                    \
  KEY(HEADER,            TOP,          "header",                 MAP,    HEADER,       0,                  NULL,       15, NEWEST) \
  KEY(FUNCTIONS,         TOP,          "functions",              MAP,    FUNCTION,     IS_LIST,            NULL,       15, NEWEST) \
  KEY(PROBE_TABLE,       TOP,          "pseudo_probe_desc",      MAP,    PROBE_TABLE,  IS_PROBE,           "none",     20, NEWEST) \
  KEY(VERSION,           HEADER,       "profile-version",        U32,    NONE,         0,                  NULL,       15, NEWEST) \
  KEY(BINARY_NAME,       HEADER,       "binary-name",            STRING, NONE,         0,                  NULL,       15, NEWEST) \
  KEY(BUILD_ID,          HEADER,       "binary-build-id",        STRING, NONE,         0,                  "''",       15, NEWEST) \
  KEY(FLAGS,             HEADER,       "profile-flags",          STRING, NONE,         IS_LIST,            NULL,       15, NEWEST) \
  KEY(ORIGIN,            HEADER,       "profile-origin",         STRING, NONE,         0,                  "''",       15, NEWEST) \
  KEY(EVENTS,            HEADER,       "profile-events",         STRING, NONE,         0,                  "''",       15, NEWEST) \
  KEY(DFS_ORDER,         HEADER,       "dfs-order",              BOOL,   NONE,         IS_ALWAYS_WRITTEN,  "true",     17, NEWEST) \
  KEY(HASH_FUNC,         HEADER,       "hash-func",              STRING, NONE,         IS_ALWAYS_WRITTEN,  "std-hash", 18, NEWEST) \
  KEY(NAME,              FUNCTION,     "name",                   STRING, NONE,         0,                  NULL,       15, NEWEST) \
  KEY(FID,               FUNCTION,     "fid",                    U32,    NONE,         0,                  NULL,       15, NEWEST) \
  KEY(FUNCTION_HASH,     FUNCTION,     "hash",                   HEX64,  NONE,         0,                  NULL,       15, NEWEST) \
  KEY(FUNCTION_EXEC,     FUNCTION,     "exec",                   U64,    NONE,         0,                  NULL,       15, NEWEST) \
  KEY(EXTERN,            FUNCTION,     "extern",                 U64,    NONE,         0,                  "0",        21, NEWEST) \
  KEY(NBLOCKS,           FUNCTION,     "nblocks",                U32,    NONE,         0,                  NULL,       15, NEWEST) \
  KEY(BLOCKS,            FUNCTION,     "blocks",                 MAP,    BLOCK,        IS_LIST,            "[]",       15, NEWEST) \
  KEY(FUNCTION_GUID,     FUNCTION,     "guid",                   HEX64,  NONE,         IS_PROBE,           "0x0",      19, 19)     \
  KEY(PROBE_CHECKSUM,    FUNCTION,     "pseudo_probe_desc_hash", HEX64,  NONE,         IS_PROBE,           "0x0",      19, 19)     \
  KEY(INLINE_TREE,       FUNCTION,     "inline_tree",            MAP,    INLINE_NODE,  IS_PROBE | IS_LIST, "[]",       20, NEWEST) \
  KEY(BID,               BLOCK,        "bid",                    U32,    NONE,         0,                  NULL,       15, NEWEST) \
  KEY(INSNS,             BLOCK,        "insns",                  U32,    NONE,         0,                  NULL,       15, NEWEST) \
  KEY(BLOCK_HASH,        BLOCK,        "hash",                   HEX64,  NONE,         0,                  "0x0",      17, NEWEST) \
  KEY(BLOCK_EXEC,        BLOCK,        "exec",                   U64,    NONE,         0,                  "0",        15, NEWEST) \
  KEY(BLOCK_EVENTS,      BLOCK,        "events",                 U64,    NONE,         0,                  "0",        15, NEWEST) \
  KEY(CALLS,             BLOCK,        "calls",                  MAP,    CALL,         IS_LIST,            "[]",       15, NEWEST) \
  KEY(SUCCESSORS,        BLOCK,        "succ",                   MAP,    SUCCESSOR,    IS_LIST,            "[]",       15, NEWEST) \
  KEY(PSEUDO_PROBES,     BLOCK,        "pseudo_probes",          MAP,    PSEUDO_PROBE, IS_PROBE | IS_LIST, "[]",       19, 19)     \
  KEY(PROBES,            BLOCK,        "probes",                 MAP,    PROBE,        IS_PROBE | IS_LIST, "[]",       20, NEWEST) \
  KEY(CALL_OFFSET,       CALL,         "off",                    HEX32,  NONE,         0,                  NULL,       15, NEWEST) \
  KEY(CALL_FID,          CALL,         "fid",                    U32,    NONE,         0,                  NULL,       15, NEWEST) \
  KEY(CALL_DISC,         CALL,         "disc",                   U32,    NONE,         0,                  "0",        15, NEWEST) \
  KEY(CALL_COUNT,        CALL,         "cnt",                    U64,    NONE,         0,                  NULL,       15, NEWEST) \
  KEY(CALL_MISSES,       CALL,         "mis",                    U64,    NONE,         0,                  "0",        15, NEWEST) \
  KEY(CALL_PROBE,        CALL,         "pp",                     U32,    NONE,         IS_PROBE,           "0",        22, NEWEST) \
  KEY(CALL_PROBE_NODE,   CALL,         "ppn",                    U32,    NONE,         IS_PROBE,           "0",        22, NEWEST) \
  KEY(CALL_INDIRECT,     CALL,         "ind",                    BOOL,   NONE,         IS_PROBE,           "false",    22, NEWEST) \
  KEY(SUCCESSOR_BID,     SUCCESSOR,    "bid",                    U32,    NONE,         0,                  NULL,       15, NEWEST) \
  KEY(SUCCESSOR_COUNT,   SUCCESSOR,    "cnt",                    U64,    NONE,         0,                  NULL,       15, NEWEST) \
  KEY(SUCCESSOR_MISSES,  SUCCESSOR,    "mis",                    U64,    NONE,         0,                  "0",        15, NEWEST) \
  KEY(PSEUDO_PROBE_GUID, PSEUDO_PROBE, "guid",                   HEX64,  NONE,         IS_PROBE,           NULL,       19, 19)     \
  KEY(PSEUDO_PROBE_ID,   PSEUDO_PROBE, "id",                     U64,    NONE,         IS_PROBE,           NULL,       19, 19)     \
  KEY(PSEUDO_PROBE_TYPE, PSEUDO_PROBE, "type",                   U32,    NONE,         IS_PROBE,           NULL,       19, 19)     \
  KEY(PROBE_MASK,        PROBE,        "blx",                    U64,    NONE,         IS_PROBE,           "0",        20, 21)     \
  KEY(PROBE_BLOCKS,      PROBE,        "blk",                    U64,    NONE,         IS_PROBE | IS_LIST, "varies",   20, NEWEST) \
  KEY(PROBE_CALLS,       PROBE,        "call",                   U64,    NONE,         IS_PROBE | IS_LIST, "[]",       20, 21)     \
  KEY(PROBE_ICALLS,      PROBE,        "icall",                  U64,    NONE,         IS_PROBE | IS_LIST, "[]",       20, 21)     \
  KEY(PROBE_NODE,        PROBE,        "id",                     U32,    NONE,         IS_PROBE,           "0",        20, 21)     \
  KEY(PROBE_NODES,       PROBE,        "ids",                    U32,    NONE,         IS_PROBE | IS_LIST, "varies",   20, NEWEST) \
  KEY(NODE_GUID,         INLINE_NODE,  "g",                      U32,    NONE,         IS_PROBE,           "previous", 20, NEWEST) \
  KEY(NODE_PARENT,       INLINE_NODE,  "p",                      U32,    NONE,         IS_PROBE,           "0",        20, NEWEST) \
  KEY(NODE_CALL_SITE,    INLINE_NODE,  "cs",                     U32,    NONE,         IS_PROBE,           "0",        20, NEWEST) \
  KEY(TABLE_GUIDS,       PROBE_TABLE,  "gs",                     HEX64,  NONE,         IS_PROBE | IS_LIST, NULL,       20, NEWEST) \
  KEY(TABLE_INDICES,     PROBE_TABLE,  "gh",                     U32,    NONE,         IS_PROBE | IS_LIST, NULL,       20, NEWEST) \
  KEY(TABLE_CHECKSUMS,   PROBE_TABLE,  "hs",                     HEX64,  NONE,         IS_PROBE | IS_LIST, NULL,       20, NEWEST)
/* clang-format on */

#define SCHEMA_ENUMERATOR(name, ...) KEY_##name,
enum key { SCHEMA(SCHEMA_ENUMERATOR) KEY_COUNT, KEY_UNKNOWN = KEY_COUNT };

struct key_info {
  enum level level;
  const char *name;
  enum value_type type;
  enum level inner;
  unsigned traits;
  const char *fallback; /* The default as YAML, or a word for it. NULL if the key is required. */
  uint16_t first, last;
};

/* Defined in the header so that the compiler can fold a constant key's spelling. */
#define SCHEMA_ROW(name, level, spelling, type, inner, ...)                                        \
  {LEVEL_##level, spelling, TYPE_##type, LEVEL_##inner, __VA_ARGS__},
static const struct key_info schema[KEY_COUNT] = {SCHEMA(SCHEMA_ROW)};

/* The key with this spelling at `level`, or KEY_UNKNOWN. */
enum key schema_find(enum level level, const char *name, size_t length);
/* "header", "function", "block" and so on. */
const char *level_name(enum level level);
#endif
