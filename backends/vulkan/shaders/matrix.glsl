// Cooperative matrices of whatever shape the driver lists: f16 operands, f32 sums. The subgroup size is pinned.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_spirv_intrinsics : require

// RoundingModeRTE for 16 bits.
spirv_execution_mode(capabilities = [4467], 4462, 16);
#define CONVERSIONS_ROUND

layout(constant_id = 11) const uint subgroup_size = 32;
layout(constant_id = 12) const uint matrix_rows = 16;
layout(constant_id = 13) const uint matrix_cols = 16;
layout(constant_id = 14) const uint matrix_depth = 16;
// A software driver runs a subgroup as one instruction stream, and lavapipe takes its barrier for the workgroup's.
layout(constant_id = 15) const bool in_lockstep = false;

#define Left coopmat<float16_t, gl_ScopeSubgroup, matrix_rows, matrix_depth, gl_MatrixUseA>
#define Right coopmat<float16_t, gl_ScopeSubgroup, matrix_depth, matrix_cols, gl_MatrixUseB>
#define Sums coopmat<float, gl_ScopeSubgroup, matrix_rows, matrix_cols, gl_MatrixUseAccumulator>
#define HalfSums coopmat<float16_t, gl_ScopeSubgroup, matrix_rows, matrix_cols, gl_MatrixUseAccumulator>

const int by_rows = gl_CooperativeMatrixLayoutRowMajor;
const int by_columns = gl_CooperativeMatrixLayoutColumnMajor;

// The same matrix only where a device lays both out alike, which Vulkan does not promise; see matrix_layout.comp.
Left as_left(Sums sums) {
    const HalfSums halves = HalfSums(sums);
    Left left = Left(0);
    if (left.length() == halves.length())
        [[unroll]] for (uint e = 0; e < left.length(); ++e)
            left[e] = halves[e];
    return left;
}

void sync_subgroup() {
    if (in_lockstep)
        memoryBarrier(gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
    else
        controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
}
