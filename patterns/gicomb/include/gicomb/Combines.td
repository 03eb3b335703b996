// The group gicomb_combines, which a back end lists in place of all_combines on LLVM 22.
// Include this after LLVM's Combine.td. docs/combines.md says which rule stands for which.

#ifndef GICOMB_COMBINES_TD
#define GICOMB_COMBINES_TD

include "gicomb/Extensions.td"

include "gicomb/Combines/Common.td"
include "gicomb/Combines/Arithmetic.td"
include "gicomb/Combines/Logic.td"
include "gicomb/Combines/Shifts.td"
include "gicomb/Combines/Bitfields.td"
include "gicomb/Combines/Division.td"
include "gicomb/Combines/Casts.td"
include "gicomb/Combines/Compares.td"
include "gicomb/Combines/Selects.td"
include "gicomb/Combines/Overflow.td"
include "gicomb/Combines/Floats.td"
include "gicomb/Combines/Fusion.td"
include "gicomb/Combines/Undefined.td"
include "gicomb/Combines/Pointers.td"
include "gicomb/Combines/Loads.td"
include "gicomb/Combines/Vectors.td"
include "gicomb/Combines/Shuffles.td"
include "gicomb/Combines/Parts.td"

// Where two rules match one instruction, the order decides, so each rule here has the place of the
// one in all_combines that it stands for. A name that the files above do not define is LLVM's.
def gicomb_combines : GICombineGroup<[
  ZeroMinusAPlusB, APlusZeroMinusB, APlusBMinusB, BMinusAPlusA, AMinusBPlusCMinusA,
  AMinusBPlusBMinusC, APlusBMinusAplusC, APlusBMinusCPlusA, raised_then_lowered,
  raised_then_taken_away, lowered_twice, taken_away_then_lowered, lowered_then_raised,
  copy_is_its_source, scaled_by_shifting, scaled_into_sign_bit, negated_constant_added,
  own_negation_added, address_plus_offset, mul_by_neg_one, idempotent_prop,
  match_extract_of_element_undef_vector, match_extract_of_element_undef_index,
  insert_vector_element_idx_undef, insert_vector_element_elt_undef, read_past_last_lane,
  write_past_last_lane, extract_vector_element_not_const, read_unwritten_lane,
  shuffled_lane_from_neither, shuffled_lane_from_first, shuffled_lane_from_second,
  insert_vector_element_extract_vector_element, sum_of_vscales, vscale_times_constant,
  vscale_shifted_left, minus_vscale, freeze_of_non_undef_non_poison,
  push_freeze_to_prevent_poison_from_propagating, narrowed_widening, widened_twice,
  padded_then_widened, widened_then_padded, sign_spread_twice, arms_widened, arms_narrowed,
  narrow_each_lane, computed_narrow, narrowed_constant, combine_insert_vec_elts_build_vector,
  lane_of_built_vector, lane_of_narrowed_vector, extract_all_elts_from_build_vector,
  extending_loads, masked_while_loading, combine_extracted_vector_load, float_of_undef,
  masked_or_scaled_by_undef, or_with_undef, undef_shifted_or_divided, shift_by_undef,
  magnitude_of_undef, cast_of_undef, pointer_cast_of_undef, invertible_with_left_undef,
  invertible_with_right_undef, vector_of_undefs, shuffle_of_undefs, shuffle_of_no_lanes,
  arms_agree, right_identity_zero, binop_same_val, zero_shifted_or_divided, binop_right_to_zero,
  pointer_through_integer, integer_through_pointer, cut_then_padded, fneg_fneg_fold,
  right_identity_one_int, right_identity_one_fp, add_sub_reg, pair_from_own_low_half,
  pair_from_own_halves, low_half_of_pair, high_half_of_pair, reinterpreted_and_back,
  float_widened_and_back, right_identity_neg_zero_fp, right_identity_neg_zero_fp_nsz,
  right_identity_neg_one_fp, extend_through_phis, negated_term_subtracted,
  hoist_logic_op_with_same_opcode_hands, shifted_too_far, only_zeros_shifted_up,
  only_zeros_shifted_down, only_ones_shifted_down, reassoc_ptradd, raised_twice,
  offset_moves_outward, ptr_add_immed_chain, integers_compared_now, integer_bound_goes_right,
  floats_compared_now, float_bound_goes_right, known_to_hold, known_to_fail, bit_is_its_own_test,
  double_icmp_zero_and_combine, double_icmp_zero_or_combine, change_is_zero,
  up_and_down_extends_sign, neg_and_one_to_sext_inreg, sign_spread_while_loading,
  shifted_before_extending, shifted_to_top_before_extending, only_masked_bits_computed,
  select_undef_cmp, never_chosen, always_chosen, select_to_iminmax, match_selects,
  right_side_clears_nothing, left_side_clears_nothing, sign_already_spread, one_side_sets_nothing,
  remainder_by_constant_mask, remainder_by_computed_mask, known_zeros_restored, clear_sign_spread,
  truncated_before_shifting_up, truncated_before_shifting_down, not_cmp_fold,
  opt_brcond_by_inverting_cond, float_of_one_constant, constant_fold_flog2, zero_as_float,
  offset_from_fixed_address, masked_twice, checked_double, checked_times_zero, nothing_carried_in,
  nan_passed_over, nan_passed_on, expand_const_fpowi, common_bits_toggled, offset_from_null,
  shift_amounts_added, shifted_out_in_two_steps, signed_shift_amounts_added,
  shift_spread_over_logic, load_or_combine, div_rem_to_divrem, funnel_shift_from_or_shift,
  funnel_of_one_value, funnel_shift_right_zero, funnel_shift_left_zero, funnel_amount_reduced,
  funnel_shift_or_shift_to_funnel_shift_left, funnel_shift_or_shift_to_funnel_shift_right,
  bitreverse_shl, bitreverse_lshr, shift_spread_over_offset, field_shifted_and_extended,
  field_shifted_and_masked, field_shifted_up_and_down, field_masked_and_shifted,
  integer_of_two_constants, float_of_two_constants, float_of_three_constants, widened_constant,
  fabs_fneg_fold, high_half_by_shifting, negation_added, negation_subtracted, float_signs_cancel,
  factor_signs_cancel, set_then_masked_off, product_plus, widened_product_plus,
  combine_fadd_fma_fmul_to_fmad_or_fma, combine_fadd_fpext_fma_fmul_to_fmad_or_fma, product_minus,
  minus_product, negated_product_minus, widened_product_minus, minus_widened_product,
  negated_widened_product_minus, minus_negated_widened_product, fold_binop_into_select,
  urem_by_const, srem_by_const, quotient_by_shifting, quotient_by_unit,
  signed_quotient_by_shifting, negated_quotient_by_shifting, udiv_by_const, sdiv_by_const,
  fdiv_repeated_divison, term_taken_back, sum_taken_from_its_term, float_ceiling_chosen,
  float_floor_chosen, subtracted_from_float_zero, integer_constant_goes_right,
  checked_constant_goes_right, fixed_point_constant_goes_right, float_constant_goes_right,
  match_ands, match_ors, negated_greater_of_both_signs, negated_lesser_of_both_signs,
  combine_concat_vector, signed_value_kept, sign_extended_in_place, unsigned_value_kept,
  cheaper_by_sign, combine_shuffle_concat, combine_shuffle_undef_rhs, shuffle_of_first_only,
  shuffle_of_second_only, combine_use_vector_truncate, unmerge_anyext_build_vector, split_of_join,
  split_of_cast_join, retyped_split_of_join, retyped_split_of_cast_join, join_of_split,
  split_of_constant, split_of_undef, split_for_lowest_part, split_of_zext, join_with_undef,
  join_with_zero, combine_build_unmerge, overflow_unread, checked_addend_goes_right,
  checked_sum_of_constants, checked_plus_zero, unsigned_addends_joined, signed_addends_joined,
  never_carries, always_carries, signed_sum_fits, signed_sum_escapes, never_borrows,
  always_borrows, signed_difference_fits, signed_difference_escapes, clamped_to_signed,
  clamped_to_unsigned, trunc_usatu, truncusatu_to_fptouisat, top_part_shifted_down,
  inner_part_shifted_down]>;

#endif
