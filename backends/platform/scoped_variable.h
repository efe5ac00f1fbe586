#pragma once

#include "backends/platform/variables.h"

namespace tintype {

/// Sets or removes an environment variable while it lives, for a driver that can be told in no other way.
class ScopedVariable {
public:
    explicit ScopedVariable(std::string name, const std::optional<std::string>& value = {}) : name_(std::move(name)) {
        if (const auto before = variables::all().extract(name_))
            before_ = before.mapped();
        variables::set(name_, value);
    }
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;
    ~ScopedVariable() { variables::set(name_, before_); }

private:
    std::string name_;
    std::optional<std::string> before_;
};

} // namespace tintype
