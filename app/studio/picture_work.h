#pragma once

#include "app/pictures/restore.h"

#include <functional>

namespace tintype {

/// The settings of the same picture drawn from noise, in one pass, with nothing to follow.
Settings without_work(Settings settings);

/// Gives the path of a file in the library by its use and its kind, and tells the verdict. Empty if there is none.
using PartFinder = std::function<std::filesystem::path(const FileUse&, std::string_view kind, const QString& phrase)>;

/// Adds the hires pass, and the work on such pictures as were kept.
void restore_work(const PictureRecord& record, const PartFinder& find_part, bool reads_references, Restored& restored);

} // namespace tintype
