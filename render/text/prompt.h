#pragma once

#include "render/text/drawn_text.h"
#include "render/text/prompt_schedule.h"
#include "render/text/weighting.h"

namespace tintype {

struct PromptWarning {
    TextRange at;
    std::string message; ///< A sentence that quotes the text.
};

/// A prompt's syntax, for the editor, the counter and the engine alike. Any bytes can be read, without recursion.
///
/// As in A1111, comments and tags go first, schedules then choose a text for each step, and its brackets give weights.
class Prompt {
public:
    static constexpr std::size_t max_warnings = 20;

    /// Plain text has neither LoRAs nor embeddings, and Weighting::tags_only no embeddings.
    Prompt(std::string_view source, Weighting weighting, std::span<const PromptEmbedding> embeddings = {});

    Weighting weighting() const { return weighting_; }
    /// In the order of their places in the source. A mistake may cover other marks.
    const std::vector<PromptMark>& marks() const { return marks_; }
    /// The tags that can be used, in order. No tag is in the runs.
    const std::vector<LoraTag>& loras() const { return loras_; }
    /// The embeddings that it uses at any step, by their places in the list that was given, in rising order.
    const std::vector<std::size_t>& used_embeddings() const { return used_embeddings_; }
    const EmbeddingNames& embeddings() const { return embeddings_; }
    /// The first ones. None but that of too deep a nesting keeps a prompt from being drawn.
    const std::vector<PromptWarning>& warnings() const { return warnings_; }

    bool is_scheduled() const { return !schedule_.empty(); }
    /// In rising order, the steps after which the text may change, and the last. Steps count from 1.
    std::vector<int> turning_steps(int steps) const { return schedule_.turning_steps(steps); }
    /// With the schedules resolved, and the weights still written out.
    std::string text_at(int step, int steps) const { return schedule_.text_at(drawn_.text(), step, steps); }
    std::vector<WeightedRun> runs_at(int step, int steps) const;

private:
    void mark_brackets_and_schedules();
    void find_embeddings(std::string_view all_texts, std::span<const WeightedRun> runs);

    Weighting weighting_;
    EmbeddingNames embeddings_;
    DrawnText drawn_;
    PromptSchedule schedule_;
    std::vector<PromptMark> marks_;
    std::vector<LoraTag> loras_;
    std::vector<std::size_t> used_embeddings_;
    std::vector<PromptWarning> warnings_;
};

/// The sentence for a mark that has a problem.
std::string warning_for(const PromptMark& mark, std::string_view source);

} // namespace tintype
