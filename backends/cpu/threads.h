#pragma once

#include <functional>

namespace tintype::cpu {

/// Calls `work` on up to so many threads, each with another number below that, and waits for all of them.
void on_threads(int threads, const std::function<void(int)>& work);

/// The number of threads that this computer can keep busy. OMP_NUM_THREADS lowers it.
int usable_threads();

/// While it lives, oneDNN plans for the calling thread alone and starts no others: the team does the threading.
class SingleThreaded {
public:
    SingleThreaded();
    SingleThreaded(const SingleThreaded&) = delete;
    SingleThreaded& operator=(const SingleThreaded&) = delete;
    ~SingleThreaded();

private:
    int threads_before_;
};

} // namespace tintype::cpu
