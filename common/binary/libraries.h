/* Zydis, Capstone and libdw, loaded when a binary is opened. Linking them would more than double
 * the time that every program takes to start, with or without a binary. */
#ifndef BINARY_LIBRARIES_H
#define BINARY_LIBRARIES_H
#include "base/error.h"

#include <Zydis/Zydis.h>
#include <capstone/capstone.h>
#include <elfutils/libdw.h>

enum library { LIBRARY_DW, LIBRARY_ZYDIS, LIBRARY_CAPSTONE, LIBRARY_COUNT };

/* Every function that we call. */
#define LIBRARY_FUNCTIONS(FUNCTION)                                                                \
  FUNCTION(DW, dwarf_attr)                                                                         \
  FUNCTION(DW, dwarf_attr_integrate)                                                               \
  FUNCTION(DW, dwarf_begin_elf)                                                                    \
  FUNCTION(DW, dwarf_child)                                                                        \
  FUNCTION(DW, dwarf_end)                                                                          \
  FUNCTION(DW, dwarf_filesrc)                                                                      \
  FUNCTION(DW, dwarf_formstring)                                                                   \
  FUNCTION(DW, dwarf_formudata)                                                                    \
  FUNCTION(DW, dwarf_get_units)                                                                    \
  FUNCTION(DW, dwarf_getsrc_die)                                                                   \
  FUNCTION(DW, dwarf_getsrcfiles)                                                                  \
  FUNCTION(DW, dwarf_lineno)                                                                       \
  FUNCTION(DW, dwarf_linesrc)                                                                      \
  FUNCTION(DW, dwarf_next_cfi)                                                                     \
  FUNCTION(DW, dwarf_ranges)                                                                       \
  FUNCTION(DW, dwarf_siblingof)                                                                    \
  FUNCTION(DW, dwarf_tag)                                                                          \
  FUNCTION(ZYDIS, ZydisDecoderDecodeFull)                                                          \
  FUNCTION(ZYDIS, ZydisDecoderDecodeInstruction)                                                   \
  FUNCTION(ZYDIS, ZydisDecoderEnableMode)                                                          \
  FUNCTION(ZYDIS, ZydisDecoderInit)                                                                \
  FUNCTION(ZYDIS, ZydisFormatterFormatInstruction)                                                 \
  FUNCTION(ZYDIS, ZydisFormatterInit)                                                              \
  FUNCTION(ZYDIS, ZydisFormatterSetProperty)                                                       \
  FUNCTION(ZYDIS, ZydisRegisterGetLargestEnclosing)                                                \
  FUNCTION(CAPSTONE, cs_close)                                                                     \
  FUNCTION(CAPSTONE, cs_disasm_iter)                                                               \
  FUNCTION(CAPSTONE, cs_free)                                                                      \
  FUNCTION(CAPSTONE, cs_malloc)                                                                    \
  FUNCTION(CAPSTONE, cs_open)                                                                      \
  FUNCTION(CAPSTONE, cs_option)

#define LIBRARY_POINTER(library, name) __typeof__(name) *name;
struct libraries {
  LIBRARY_FUNCTIONS(LIBRARY_POINTER)
};

/* Sets the pointers to one library's functions. It stays loaded until the program ends. */
bool libraries_load(struct libraries *libraries, enum library library, struct error *err);
#endif
