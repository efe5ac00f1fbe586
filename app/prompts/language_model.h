#pragma once

#include "render/text/weighting.h"

#include <QString>

namespace tintype {

/// A text encoder that reads a prompt whole and as it is typed, where CLIP reads weighted chunks.
struct LanguageModel {
    static constexpr std::size_t max_tokens = 512;

    std::string_view network; ///< As in TextEncoderType.
    /// With those that the model puts around it. The text has no tags. Any thread may call it.
    std::size_t (*count_tokens)(std::string_view text);
};

/// Null for a family that has only CLIP, or is unknown.
const LanguageModel* language_model_of(std::string_view family);

/// The rules by which a prompt is read, given Settings::weighting and the model's language model, if it has one.
Weighting rules_for(std::string_view weighting, const LanguageModel* language);

/// Empty if so many tokens are all read.
QString cut_warning(std::size_t tokens);

} // namespace tintype
