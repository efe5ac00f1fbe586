#pragma once

#include "render/text/string_file.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <unordered_map>

namespace tintype {

/// The tokens of a vocabulary that comes with Tintype, by id and by text.
class Pieces {
public:
    using AppendPlain = std::function<void(std::string_view text, std::vector<std::int32_t>& ids)>;

    Pieces(std::string_view file, std::size_t count);

    std::string_view text(std::int32_t id) const { return file_.strings()[static_cast<std::size_t>(id)]; }
    std::optional<std::int32_t> find(std::string_view text) const;
    /// In bytes.
    std::size_t longest() const { return longest_; }

    /// Added tokens, such as </s>, count only as they are written, so they are found before anything is normalised.
    /// All that lies between them goes to `append_plain`.
    std::vector<std::int32_t> encode(std::string_view text, bool (*is_added)(std::int32_t),
                                     const AppendPlain& append_plain) const;

private:
    StringFile file_;
    std::unordered_map<std::string_view, std::int32_t> ids_;
    std::size_t longest_ = 0;
};

} // namespace tintype
