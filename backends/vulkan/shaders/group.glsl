// The three steps of a group norm. In the first and last, a workgroup takes a run of one sample's pixels and `span`
// vectors of their channels; the dispatch is [spans, runs, samples].

layout(local_size_x = light_threads) in;

layout(push_constant) uniform Arguments {
    Rows x, weight, bias, result;
    uint statistics; // In floats.
    uint first_sample, first_run;
    uint pixels, run_pixels; // Of one sample, and of one run.
    uint vectors, groups;
    float epsilon;
    Curve curve;
} p;

const uint span = 8;
const uint lanes = light_threads / span;

uint run_count() {
    return (p.pixels + p.run_pixels - 1) / p.run_pixels;
}

struct Walk {
    uint sample_index, run, column, first_row, end_row;
};

Walk group_walk() {
    const uint sample_index = p.first_sample + gl_WorkGroupID.z;
    const uint run = p.first_run + gl_WorkGroupID.y;
    return Walk(sample_index, run, gl_WorkGroupID.x * span + gl_LocalInvocationIndex % span,
                sample_index * p.pixels + run * p.run_pixels, sample_index * p.pixels + min(p.pixels, (run + 1) * p.run_pixels));
}
