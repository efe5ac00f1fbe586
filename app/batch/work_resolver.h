#pragma once

#include "app/batch/model_finder.h"

#include <QSize>

namespace tintype {

/// The size at which a model draws over a picture: the picture's own, unless that is far more than the model has
/// learnt.
QSize drawing_size(QSize picture, const Source& source, const ModelInfo& model);

/// How the settings crop or resize a picture of that size, in a sentence. Empty if they do neither.
QString fitting_text(QSize picture, const Settings& settings);

/// A run for each picture, in the order of their names, if the run's image is a folder. Throws bad_input.
std::vector<Run> runs_for_folder(const Run& run);

/// Turns the pictures, ControlNets and upscalers that a batch's runs name into files that are known to serve. Throws
/// bad_input for one that does not.
class WorkResolver {
public:
    explicit WorkResolver(ModelFinder& finder) : finder_(finder) {}

    /// Gives what the user should know of it, or nothing.
    QString resolve(Run& run, bool size_follows_picture);

private:
    QSize take_picture(std::filesystem::path& typed);
    void take_controls(Run& run, const LibraryEntry& model);

    ModelFinder& finder_;
    std::map<std::filesystem::path, QSize> sizes_;
    std::map<std::pair<const LibraryEntry*, std::string>, int> modes_; ///< By ControlNet and family.
};

} // namespace tintype
