#pragma once

#include "render/pipeline/settings.h"

#include <QString>

#include <optional>

// The settings of work on a picture, as flags and records spell them.
namespace tintype {

/// One number for all sides, two for left and right and then top and bottom, or left, top, right and bottom.
std::optional<Margins> read_margins(const QString& text);
QString margins_text(const Margins& margins);

/// "100-200".
std::optional<Control::Thresholds> read_thresholds(const QString& text);
QString thresholds_text(const Control::Thresholds& thresholds);

/// "#ffffff", or a name such as "black".
std::optional<std::uint32_t> read_colour(const QString& text);
QString colour_text(std::uint32_t colour);

/// What Settings::upscaler is called when it is empty.
constexpr QStringView lanczos_upscaler = u"lanczos";
/// That, or "latent", in any letter case; any other text names a file.
std::filesystem::path upscaler_from_text(const QString& text);
bool is_upscaler_file(const std::filesystem::path& upscaler);

} // namespace tintype
