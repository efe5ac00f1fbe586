// The softmax of attention_matrix.comp. Cooperative matrices do not tell which row an element belongs to.
//
// So each row's peak is itself kept as a matrix, from whose negative the scores are summed. They become weights element by
// element, in registers. The peak may lag: only when a score passes it by more than f16 has room for does anything go through
// shared memory to be read by rows. `set` is the first matrix of one step's.

const float headroom = 8; // Weights stay under 2 to this power.
// A row's total is its product with ones. Those come free in the values' spare vector, and nearly so beside a wide head.
const bool totals_by_product = !has_spare_vector && sums_are_operands && slice_width >= 64;
const uint to_highest = 0, to_sum = 1, to_last = 2;

shared uvec4 places[16 * 4]; // A matrix whose elements are 16 times their row plus their column.

Sums scores[2 * down * across], sums[down * result_across], minus_peak[down], total[down];
float scale; // What scores still lack when they become weights.

void start_softmax() {
    scale = biased ? log2_e : p.scale * log2_e;
    for (uint n = gl_LocalInvocationIndex; n < 16 * 4; n += threads)
        places[n] = floatBitsToUint(vec4(0, 1, 2, 3) + float(4 * n));
    [[unroll]] for (uint i = 0; i < down; ++i) {
        [[unroll]] for (uint j = 0; j < result_across; ++j)
            sums[i * result_across + j] = Sums(0);
        minus_peak[i] = Sums(biased ? -masked : 0);
        total[i] = Sums(0);
    }
}

// The matrix whose rows repeat the highest, the sum or the last of the given one's.
Sums reduce_rows(Sums matrix, const uint how) {
    coopMatStore(matrix, staged, own_scratch, score_stride, by_rows);
    sync_subgroup();
    for (uint row = gl_SubgroupInvocationID; row < matrix_rows; row += subgroup_size) {
        const uint first = own_scratch + row * score_stride;
        vec4 parts = uintBitsToFloat(staged[first]);
        [[unroll]] for (uint quad = 1; quad < matrix_cols / 4; ++quad) {
            const vec4 next = uintBitsToFloat(staged[first + quad]);
            parts = how == to_last ? next : how == to_sum ? parts + next : max(parts, next);
        }
        const float whole = how == to_sum ? dot(parts, vec4(1)) : max(max(parts.x, parts.y), max(parts.z, parts.w));
        [[unroll]] for (uint quad = 0; quad < matrix_cols / 4; ++quad)
            staged[first + quad] = uvec4(floatBitsToUint(whole));
    }
    sync_subgroup();
    coopMatLoad(matrix, staged, own_scratch, score_stride, by_rows);
    sync_subgroup();
    return matrix;
}

// Biased scores still count from zero: a peak that a mask had set would swallow their digits.
void add_bias(const uint set, uint first_key) {
    Sums place;
    coopMatLoad(place, places, 0, 4, by_rows);
    [[unroll]] for (uint n = 0; n < down * across; ++n) {
        const uint top = first_query + n / across * matrix_rows, left = first_key + n % across * matrix_cols;
        Sums biases = place;
        [[unroll]] for (uint e = 0; e < place.length(); ++e)
            biases[e] = bias_of(head_index, top + uint(place[e]) / 16, left + uint(place[e]) % 16);
        scores[set + n] = scores[set + n] * p.scale + biases;
    }
}

void hide_unseen(const uint set, uint first_key) {
    Sums place;
    coopMatLoad(place, places, 0, 4, by_rows);
    [[unroll]] for (uint i = 0; i < down; ++i) {
        Sums left = place; // How many keys are visible from this element's on.
        [[unroll]] for (uint e = 0; e < place.length(); ++e) {
            const uint own_query = first_query + i * matrix_rows + uint(place[e]) / 16;
            left[e] = float(int((p.causal != 0 ? min(key_count, own_query + 1) : key_count) - first_key - uint(place[e]) % 16));
        }
        [[unroll]] for (uint j = 0; j < across; ++j) {
            Sums visible = scores[set + i * across + j];
            [[unroll]] for (uint e = 0; e < place.length(); ++e)
                visible[e] = left[e] > float(j * matrix_cols) ? visible[e] : masked;
            scores[set + i * across + j] = visible;
        }
    }
}

void raise_peaks(const uint set, bool is_first) {
    [[unroll]] for (uint i = 0; i < down; ++i) {
        Sums high = scores[set + i * across];
        [[unroll]] for (uint j = 1; j < across; ++j) {
            const Sums score = scores[set + i * across + j];
            [[unroll]] for (uint e = 0; e < high.length(); ++e)
                high[e] = max(high[e], score[e]);
        }
        Sums rise = reduce_rows(high, to_highest);
        Sums fade = biased ? -minus_peak[i] : Sums(0); // The peak so far, as the scores count.
        [[unroll]] for (uint e = 0; e < fade.length(); ++e) {
            const float raised = max(rise[e], fade[e]);
            rise[e] = biased || !is_first ? raised : rise[e];
            fade[e] = exp2(scale * (fade[e] - raised));
        }
        total[i] *= fade;
        [[unroll]] for (uint j = 0; j < result_across; ++j)
            sums[i * result_across + j] *= fade;
        [[unroll]] for (uint j = 0; j < across; ++j)
            scores[set + i * across + j] -= rise;
        minus_peak[i] = (biased ? Sums(0) : minus_peak[i]) - rise;
    }
}

// Makes scores fit to become weights. Mostly they are, and pass one branch.
void settle(const uint set, uint first_key, bool is_first) {
    float highest = 0;
    [[unroll]] for (uint n = 0; n < down * across; ++n) {
        const Sums score = scores[set + n];
        [[unroll]] for (uint e = 0; e < score.length(); ++e)
            highest = max(highest, score[e]);
    }
    const bool hides = p.causal != 0 || first_key + step_keys > key_count;
    if (!biased && !subgroupAny(highest * scale > headroom || hides || is_first))
        return;
    if (biased)
        add_bias(set, first_key);
    if (hides)
        hide_unseen(set, first_key);
    raise_peaks(set, is_first);
}

Sums weigh(const uint set, const uint n) {
    Sums weight = scores[set + n] * scale;
    [[unroll]] for (uint e = 0; e < weight.length(); ++e)
        weight[e] = exp2(weight[e]);
    if (!totals_by_product && !has_spare_vector)
        total[n / across] += weight;
    return weight;
}

Sums totals_of(const uint i) {
    if (has_spare_vector)
        return reduce_rows(sums[(i + 1) * result_across - 1], to_last);
    return totals_by_product ? total[i] : reduce_rows(total[i], to_sum);
}
