#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace tintype {

/// The one error type: what happened, in words for the user, and where there is one, what to do about it.
class Error : public std::runtime_error {
public:
    enum class Kind : std::uint8_t {
        failure,
        bad_input, ///< The user can mend it; the command line exits with 2.
        out_of_memory,
        device_lost,
        not_finite,
        cancelled,
    };

    Error(Kind kind, const std::string& message, std::string fix = {})
        : std::runtime_error(message), kind_(kind), fix_(std::move(fix)) {}

    Kind kind() const { return kind_; }
    const std::string& fix() const { return fix_; }

private:
    Kind kind_;
    std::string fix_;
};

inline Error bad_input(const std::string& message, std::string fix = {}) {
    return {Error::Kind::bad_input, message, std::move(fix)};
}

inline Error failure(const std::string& message, std::string fix = {}) {
    return {Error::Kind::failure, message, std::move(fix)};
}

} // namespace tintype
