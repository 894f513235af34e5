/* Applies the rule of signature.c to whole profiles. */
#include "builds/builds.h"

static bool has_offsets(const struct header *header) {
  return header_location(header) == LOCATION_OFFSET && !header->samples;
}

/* `offsets` has room for each of the function's records. */
static struct function_signature sign_function(const struct header *header,
                                               const struct function *function, bool with_hash,
                                               uint64_t *offsets) {
  struct function_signature result = {function->name, .offsets = offsets};
  if (with_hash) {
    result.hash = function->hash;
    result.nblocks = header->format == FORMAT_YAML ? function->nblocks : 0;
  }
  for (size_t i = 0; has_offsets(header) && i < function->record_count; i++)
    if (i == 0 || function->records[i].from_offset != offsets[result.offset_count - 1])
      offsets[result.offset_count++] = function->records[i].from_offset;
  return result;
}

static uint64_t least_count(const struct record *records, size_t count) {
  uint64_t least = UINT64_MAX;
  for (size_t i = 0; i < count; i++)
    least = MIN(least, records[i].count - 1); /* A count of 0 wraps, and so is passed over. */
  return least + 1;
}

enum code_verdict builds_compare_functions(const struct header *a_header, const struct function *a,
                                           const struct header *b_header, const struct function *b,
                                           bool hashes_comparable) {
  /* A dump's number of blocks includes padding, so only YAML's is compared. */
  bool both_yaml = a_header->format == FORMAT_YAML && b_header->format == FORMAT_YAML;
  if (both_yaml && a->nblocks && b->nblocks && a->nblocks != b->nblocks)
    return CODE_CHANGED;
  if (hashes_comparable && a->hash && b->hash)
    return a->hash == b->hash ? CODE_SAME : CODE_CHANGED;
  if (!has_offsets(a_header) || !has_offsets(b_header))
    return CODE_UNKNOWN;
  uint64_t *offsets = allocate(a->record_count + b->record_count, sizeof *offsets);
  struct function_signature left = sign_function(a_header, a, false, offsets);
  struct function_signature right = sign_function(b_header, b, false, offsets + a->record_count);
  left.is_dense = weight_is_dense(a->weight, left.offset_count, 1);
  right.is_dense = weight_is_dense(b->weight, right.offset_count, 1);
  enum code_verdict verdict = signature_compare_code(&left, &right);
  free(offsets);
  return verdict;
}

static struct signature sign_profile(const struct profile *profile, bool with_hashes) {
  const struct function *functions = profile->functions, *end = functions + profile->function_count;
  struct weight_histogram histogram = {0};
  for (const struct function *function = functions; function < end; function++)
    if (function->weight)
      histogram_add(&histogram, function->weight);
  uint64_t least_weight = profile_has_blocks(profile) ? 0 : histogram_least_weight(&histogram);
  uint64_t sample = UINT64_MAX;
  for (const struct function *function = functions; function < end; function++)
    if (function->weight >= least_weight)
      sample = MIN(sample, least_count(function->records, function->record_count));
  struct signature signature = {profile->header.build_id};
  signature.offsets = allocate(profile->record_count, sizeof *signature.offsets);
  size_t used = 0;
  for (const struct function *function = functions; function < end; function++) {
    if (function->weight < least_weight)
      continue;
    struct function_signature *result = ARRAY_PUSH(signature.functions);
    *result = sign_function(&profile->header, function, with_hashes, signature.offsets + used);
    result->name_hashes = name_hashes(function->name);
    result->is_hot = weight_is_hot(function->weight, profile->weight);
    result->is_dense = weight_is_dense(function->weight, result->offset_count, sample);
    used += result->offset_count;
  }
  sort(signature.functions.items, signature.functions.count, sizeof(struct function_signature),
       signature_order);
  return signature;
}

bool builds_differ(const struct profile *a, const struct profile *b) {
  bool with_hashes = header_hashes_comparable(&a->header, &b->header);
  struct signature left = sign_profile(a, with_hashes), right = sign_profile(b, with_hashes);
  bool differ = signatures_differ(&left, &right, NULL);
  signature_free(&left);
  signature_free(&right);
  return differ;
}
