#pragma once

#include "app/batch/model_finder.h"

#include <QPageSize>

namespace tintype {

/// What is asked of some finished pictures.
struct Enlargement {
    static constexpr double max_scale = 16;

    std::filesystem::path upscaler; ///< As in Settings, or a name from the library.
    double scale = 0;               ///< 0 for the upscaler's own, or else 2.
    std::optional<QPageSize> paper; ///< In place of the scale: as large as fits on it, either way up.
    int dpi = 0;                    ///< 0 for 300 on paper, and else for none.
    double strength = 0;            ///< Above 0, each is then drawn over with its own prompt, seed and model.
    int steps = 0;                  ///< 0 for each picture's own.

    int resolution() const { return dpi == 0 && paper ? 300 : dpi; }
    /// Before any rounding for a model. `own_scale` is the upscaler's.
    QSize size_for(QSize picture, int own_scale) const;
};

/// A0 to A6, Letter, Legal and Tabloid.
std::vector<QPageSize> usual_papers();
/// One of those, or a size such as "13x18cm" or "8x10in". Throws bad_input.
QPageSize parse_paper(const QString& text);

/// `fallback` draws over pictures whose own model is not here. It reads files, and throws bad_input.
Job enlargement_job(std::span<const std::filesystem::path> pictures, const Enlargement& enlargement,
                    const std::filesystem::path& fallback, ModelFinder& finder);

} // namespace tintype
