#pragma once

#include "app/pictures/record.h"

#include <QString>

// A1111's `parameters` text, which most other apps and sites read: the prompt, "Negative prompt: ...", and one last
// line of "Key: value" pairs. It cannot hold every prompt faithfully, which is why Tintype's own record comes first.
namespace tintype {

/// `record` is one of Tintype's own, with every setting known.
QString write_parameters(const PictureRecord& record);

/// Never fails: what it cannot make out stays unknown.
PictureRecord read_parameters(const QString& text);

} // namespace tintype
