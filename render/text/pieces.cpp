#include "render/text/pieces.h"

#include <algorithm>

namespace tintype {

Pieces::Pieces(std::string_view file, std::size_t count) : file_(file, count) {
    ids_.reserve(count);
    for (std::int32_t id = 0; const std::string_view piece : file_.strings()) {
        ids_.emplace(piece, id++);
        longest_ = std::max(longest_, piece.size());
    }
}

std::optional<std::int32_t> Pieces::find(std::string_view text) const {
    const auto found = ids_.find(text);
    return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::int32_t> Pieces::encode(std::string_view text, bool (*is_added)(std::int32_t),
                                         const AppendPlain& append_plain) const {
    std::vector<std::int32_t> ids;
    std::size_t done = 0;
    for (std::size_t at = text.find('<'); at != text.npos; at = text.find('<', at + 1)) {
        const std::string_view tag = text.substr(at, text.substr(at, longest_).find('>') + 1);
        if (const std::optional id = find(tag); id && is_added(*id)) {
            append_plain(text.substr(done, at - done), ids);
            ids.push_back(*id);
            done = at + tag.size();
        }
    }
    append_plain(text.substr(done), ids);
    return ids;
}

} // namespace tintype
