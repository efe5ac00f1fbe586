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

layout(constant_id = 13) const uint subgroup_size = 32;
layout(constant_id = 14) const uint matrix_rows = 16;
layout(constant_id = 15) const uint matrix_cols = 16;
layout(constant_id = 16) const uint matrix_depth = 16;
// A software driver runs a subgroup as one instruction stream, and lavapipe takes its barrier for the workgroup's.
layout(constant_id = 17) const bool in_lockstep = false;
layout(constant_id = 18) const uint narrow_cols = 16;

#define Left coopmat<float16_t, gl_ScopeSubgroup, matrix_rows, matrix_depth, gl_MatrixUseA>
#define RightOf(cols) coopmat<float16_t, gl_ScopeSubgroup, matrix_depth, cols, gl_MatrixUseB>
#define SumsOf(type, cols) coopmat<type, gl_ScopeSubgroup, matrix_rows, cols, gl_MatrixUseAccumulator>
#define Right RightOf(matrix_cols)
#define Sums SumsOf(float, matrix_cols)
#define HalfSums SumsOf(float16_t, matrix_cols)

const int by_rows = gl_CooperativeMatrixLayoutRowMajor;
const int by_columns = gl_CooperativeMatrixLayoutColumnMajor;

// Vulkan does not say which lane holds which element, so these two serve only where matrix_layout.comp has found them to.
Left as_left(Sums sums) {
    const HalfSums halves = HalfSums(sums);
    Left left = Left(0);
    if (left.length() == halves.length())
        [[unroll]] for (uint e = 0; e < left.length(); ++e)
            left[e] = halves[e];
    return left;
}

RightOf(narrow_cols) as_narrow_right(uvec2 pairs) {
    RightOf(narrow_cols) right = RightOf(narrow_cols)(0);
    if (right.length() == 4)
        [[unroll]] for (uint e = 0; e < right.length(); ++e)
            right[e] = unpackFloat2x16(pairs[e / 2 % 2])[e % 2];
    return right;
}

uvec4 add_halves(uvec4 a, uvec4 b) {
    [[unroll]] for (uint i = 0; i < 4; ++i)
        a[i] = packFloat2x16(unpackFloat2x16(a[i]) + unpackFloat2x16(b[i]));
    return a;
}

void sync_subgroup() {
    if (in_lockstep)
        memoryBarrier(gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
    else
        controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
}
