// The dispatch is [tiles of queries, heads, samples].

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint threads = 128;
layout(constant_id = 6) const bool biased = false;

layout(push_constant) uniform Arguments {
    Rows q, k, v, result, key_lengths, bias;
    uint first_sample;
    uint first_query, end_query;
    uint queries, keys; // Of one sample.
    uint head_vectors;
    uint group; // Heads of queries for each head of keys.
    uint causal;
    float scale;
} p;

layout(binding = 3) readonly buffer KeyLengths { uint key_lengths[]; };
layout(binding = 4) readonly buffer Bias { float bias[]; };

const float masked = -1e30; // Drivers need not keep infinities.

// Queries and keys past the last repeat it.
float bias_of(uint head, uint query, uint key) {
    return bias[locate(p.bias, head, p.queries - 1 - min(query, p.queries - 1) + min(key, p.keys - 1))];
}

// How many keys the queries before `end_query` can see.
uint visible_keys(uint end_query) {
    uint count = p.keys;
    if (p.key_lengths.stride != 0)
        count = min(count, key_lengths[p.key_lengths.offset + p.first_sample + gl_WorkGroupID.z]);
    return p.causal != 0 ? min(count, end_query) : count;
}
