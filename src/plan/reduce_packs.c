#include "plan/reduce_packs.h"

enum { FEWEST_KEPT_PACKS = 16 }; /* for one output, to repay its scattered stores */

/* The OR of all rows' addresses, in both sources. */
static int64_t row_bits(const pit_reduce_job *job, const pit_job_axis *row) {
  int64_t bits = pit_address(job->src[0]) | pit_address(job->src[1]);
  const pit_job_axis *axis;
  for (int place = 0; (axis = pit_job_axis_at(job, place)); place++)
    if (axis != row) bits |= axis->src_strides[0] | axis->src_strides[1];
  return bits;
}

static pit_term pack_term(pit_term term, bool has_one_source) {
  switch (term) {
  case PIT_TERM_INTEGER: return PIT_TERM_REAL;
  case PIT_TERM_LOW:
  case PIT_TERM_INTEGER_LOW:
  case PIT_TERM_INTEGER_HIGH: return PIT_TERM_HIGH;
  case PIT_TERM_INTEGER_MAGNITUDE: return PIT_TERM_MAGNITUDE;
  case PIT_TERM_INTEGER_DISTANCE: return PIT_TERM_DISTANCE;
  case PIT_TERM_PRODUCT:
  case PIT_TERM_INTEGER_PRODUCT: return has_one_source ? PIT_TERM_SQUARE : PIT_TERM_PRODUCT;
  default: return term;
  }
}

static void choose_arithmetic(pit_pack_recipe *packs, const pit_recipe *recipe) {
  const pit_dtype dtype = recipe->dtypes[0] == PIT_BOOL ? PIT_U8 : recipe->dtypes[0];
  const uint64_t sign = pit_sign_bit(dtype);
  const bool is_low = recipe->term == PIT_TERM_LOW || recipe->term == PIT_TERM_INTEGER_LOW;
  const bool adds = pit_fold_of(packs->term) != PIT_KEEP_LARGEST;
  /* Only products of 32 bits can overflow a thread's integer totals. */
  packs->in_reals =
      pit_is_float(dtype) || (PIT_DTYPE_BYTES(dtype) == 4 && adds && packs->term != PIT_TERM_REAL &&
                              recipe->wide == PIT_F64);
  packs->dtype = dtype;
  uint64_t flip = is_low ? sign : 0, neutral = (sign | pit_infinity(dtype)) ^ flip;
  if (!pit_is_float(dtype)) {
    const bool is_signed = PIT_DTYPE_KIND(dtype) == PIT_KIND_SIGNED;
    neutral = flip = (is_signed ? sign : 0) ^ (is_low ? pit_all_bits(dtype) : 0);
    if (is_signed && !adds) packs->dtype += PIT_KIND_UNSIGNED - PIT_KIND_SIGNED;
  }
  packs->flip = pit_in_each_element(flip, dtype);
  if (packs->term != PIT_TERM_HIGH) return;
  packs->neutral = pit_in_each_element(neutral, dtype);
  const uint64_t lowest[PIT_MOST_STREAMS] = {pit_extend(neutral, dtype)};
  packs->lowest_key = pit_term_of(recipe->term, lowest, pit_key_bias(recipe->wide));
}

int pit_pack_rows(pit_reduce_job *job, pit_reduce_arguments *arguments) {
  const pit_recipe *recipe = &job->recipe;
  const bool kept = pit_is_faster(job->kept.at, job->reduced.at);
  pit_job_axis *row = kept ? job->kept.at : job->reduced.at;
  const int64_t bytes = PIT_DTYPE_BYTES(recipe->dtypes[0]), row_bytes = row->extent * bytes;
  const bool is_complex = recipe->term == PIT_TERM_MODULUS || pit_stream_count(recipe->term) > 2;
  if (bytes >= PIT_PACK_BYTES || recipe->dtypes[0] != recipe->dtypes[1] || is_complex ||
      row->src_strides[0] != bytes || row->src_strides[1] != bytes || row_bytes < PIT_PACK_BYTES ||
      (kept && pit_axes_count(&job->reduced) < FEWEST_KEPT_PACKS))
    return 0;

  const int64_t count = pit_ceil_div(row_bytes, PIT_PACK_BYTES);
  const int64_t spare_bytes = count * PIT_PACK_BYTES - row_bytes;
  const uint64_t mask = UINT64_MAX >> 8 * spare_bytes;
  pit_pack_recipe *packs = &arguments->packs;
  *packs = (pit_pack_recipe){.term = pack_term(recipe->term, pit_has_one_source(job)),
                             .aligned = row_bits(job, row) % PIT_PACK_BYTES == 0,
                             .ragged_index = (uint32_t)(row_bytes / PIT_PACK_BYTES),
                             .last_bytes = (uint32_t)(PIT_PACK_BYTES - spare_bytes),
                             .last_masks = {(uint32_t)mask, (uint32_t)(mask >> 32)}};
  for (int side = 0; side < 2; side++) {
    int64_t low, high;
    pit_job_span(job, side, &low, &high);
    packs->spans[side] = (pit_span){(uintptr_t)pit_round_up(low, 4), (uintptr_t)(high / 4 * 4)};
  }
  choose_arithmetic(packs, recipe);
  arguments->keeps_packs = kept;
  *row = (pit_job_axis){
      count, {PIT_PACK_BYTES, PIT_PACK_BYTES}, row->dst_stride * (PIT_PACK_BYTES / bytes)};
  return PIT_PACKED_VARIANT(bytes, pit_stream_count(packs->term));
}

void pit_mark_packed_row(pit_reduce_arguments *arguments) {
  pit_reduce_axis *row = &arguments->axes[arguments->keeps_packs ? 0 : arguments->kept_rank];
  row->row_step = 1;
  if (row->cut_step == 0) return;
  arguments->packs.slab_row_step = arguments->slab.value;
  for (; row < arguments->axes + arguments->rank; row++) row->row_step = row->cut_step;
}
