#pragma once

#include "backends/platform/error.h"

#include <QObject>
#include <QThreadPool>

#include <functional>
#include <utility>

namespace tintype {

/// Runs slow work on one other thread, in the order given, and hands each outcome back to the owner's thread.
///
/// Its destructor finishes the work and drops the outcomes, so `done` and `failed` may safely refer to the owner.
class Background : public QObject {
public:
    using Failed = std::function<void(const Error&)>;

    Background();
    ~Background() override;

    /// Calls `done` with what `work` returns, or `failed` with what it throws.
    template <class Work, class Done>
    void run(Work work, Done done, Failed failed) {
        start([work = std::move(work), done = std::move(done)]() -> Outcome { return std::bind_front(done, work()); },
              std::move(failed));
    }

private:
    using Outcome = std::function<void()>;
    void start(std::function<Outcome()> work, Failed failed);

    QThreadPool pool_;
};

} // namespace tintype
