#pragma once

#include "backends/platform/mapped_file.h"

#include <string_view>
#include <vector>

namespace tintype {

/// A file of assets/vocabularies: a line that gives the version, then strings, each after a byte with its length.
class StringFile {
public:
    /// Throws failure, naming the file, unless it holds exactly so many strings.
    StringFile(std::string_view name, std::size_t count);

    /// Valid for as long as this is.
    const std::vector<std::string_view>& strings() const { return strings_; }

private:
    MappedFile file_;
    std::vector<std::string_view> strings_;
};

} // namespace tintype
