#pragma once

#include "app/pictures/verdict.h"

namespace tintype {

struct Restored {
    Settings settings;
    Verdict verdict;
};

/// The settings that come closest to drawing the picture again; the engine accepts them all. What the picture does not
/// state is as its app would have had it, and a seed that it does not state is 0.
/// `model` is the one to draw with, and `model_found` says whether it is the one that the picture names.
/// `embeddings` are those that its prompts can use here, and `language` what reads them, if not CLIP. The files of its
/// parts are left to restore_picture().
Restored restore_settings(const PictureRecord& record, const std::filesystem::path& model, bool model_found,
                          std::span<const PromptEmbedding> embeddings = {}, const LanguageModel* language = nullptr);

/// In lower case, without folders and without a model file's extension.
QString bare_model_name(QString name);

/// Whether the picture names this model. Folders, a model file's extension and letter case do not count.
bool names_model(const PictureRecord& record, const QString& name_or_path);

} // namespace tintype
