#pragma once

#include "installer/linux/setup/payload.h"

namespace tintype::setup {

/// Tintype's own files in a folder. A list there names them, and nothing else is ever deleted.
class Installation {
public:
    /// Waits until no other package is at work on that folder.
    explicit Installation(std::filesystem::path folder);
    Installation(const Installation&) = delete;
    Installation& operator=(const Installation&) = delete;
    ~Installation();

    const std::filesystem::path& folder() const { return folder_; }
    std::filesystem::path program() const { return folder_ / "bin/tintype"; }

    bool holds(const Payload& payload) const;
    /// What was there stays until the whole payload is on the disk.
    void replace_with(const Payload& payload) const;
    void remove() const;

private:
    void refuse_while_running() const;

    std::filesystem::path folder_;
    int lock_;
};

} // namespace tintype::setup
