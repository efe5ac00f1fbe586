#include "render/doctor/wording.h"

#include <algorithm>

namespace tintype::doctor {

std::string listed(const std::vector<std::string>& items) {
    std::string text;
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (i > 0)
            text += i + 1 == items.size() ? " and " : ", ";
        text += items[i];
    }
    return text;
}

std::string titles(const std::vector<const Patient*>& cards) {
    std::vector<std::string> names(cards.size());
    std::ranges::transform(cards, names.begin(), &Patient::title);
    return listed(names);
}

std::string sentences(std::initializer_list<std::string_view> parts) {
    std::string text;
    for (const std::string_view part : parts)
        text += (text.empty() || part.empty() ? "" : " ") + std::string(part);
    return text;
}

} // namespace tintype::doctor
