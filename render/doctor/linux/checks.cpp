#include "render/doctor/linux/checks.h"

#include <algorithm>

namespace tintype::doctor {

Diagnoses diagnose(const Examination& examination) {
    Diagnoses diagnoses;
    for (const auto check :
         {check_access, check_drivers, check_compute_driver, check_runtime, check_override, check_clocks})
        std::ranges::move(check(examination), std::back_inserter(diagnoses));
    return diagnoses;
}

std::string shell_word(std::string_view text) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,:/";
    if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos)
        return std::string(text);
    std::string quoted = "'";
    for (const char c : text)
        quoted += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
    return quoted + '\'';
}

std::string shown(const std::filesystem::path& path) {
    return '/' + path.lexically_relative(graphics::system_root()).string();
}

} // namespace tintype::doctor
