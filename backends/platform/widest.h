#pragma once

// The build targets the oldest processors, so on x86 a loop is also compiled for AVX2 and for AVX-512. The compiler's
// own target_clones would do the same, but only with glibc's loader. Elsewhere the baseline has vectors enough.

namespace tintype {

#ifdef __x86_64__
template <class Loop>
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl,fma"), gnu::flatten]] auto with_avx512(Loop loop) {
    return loop();
}

template <class Loop>
[[gnu::target("avx2,fma"), gnu::flatten]] auto with_avx2(Loop loop) {
    return loop();
}
#endif

template <class Loop>
auto with_widest_vectors(Loop loop) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("x86-64-v4"))
        return with_avx512(loop);
    if (__builtin_cpu_supports("x86-64-v3"))
        return with_avx2(loop);
#endif
    return loop();
}

} // namespace tintype
