#include "render/text/prompt.h"

#include "render/text/emphasis.h"
#include "render/text/scanning.h"
#include "render/text/unicode.h"

#include <set>

namespace tintype {
namespace {

bool has_weights(Weighting weighting) {
    return weighting == Weighting::a1111 || weighting == Weighting::comfyui;
}

Emphasis read_emphasis(std::string_view text, Weighting weighting) {
    if (!has_weights(weighting))
        return {.runs = {{std::string(text)}}};
    return weighting == Weighting::a1111 ? read_a1111_emphasis(text) : read_comfyui_emphasis(text);
}

/// On one line, and cut short between characters.
std::string quotation(std::string_view text) {
    constexpr std::size_t longest = 48;
    std::string shown(text.substr(0, character_start(text, longest)));
    std::ranges::replace_if(shown, [](char c) { return prompt_spaces.find(c) != prompt_spaces.npos; }, ' ');
    return '"' + shown + (shown.size() < text.size() ? "...\"" : "\"");
}

} // namespace

Prompt::Prompt(std::string_view source, Weighting weighting, std::span<const PromptEmbedding> embeddings)
    : weighting_(weighting), embeddings_(has_weights(weighting) ? embeddings : embeddings.first(0)), drawn_(source) {
    if (weighting == Weighting::plain)
        return;
    if (weighting == Weighting::a1111)
        drawn_.drop_comments(marks_);
    drawn_.drop_tags(marks_, loras_);
    if (has_weights(weighting))
        drawn_.drop_embedding_prefixes(marks_, embeddings_);
    if (weighting == Weighting::a1111)
        drawn_.drop_conjunctions(marks_);
    mark_brackets_and_schedules();

    std::ranges::stable_sort(marks_, {}, [](const PromptMark& mark) { return mark.at.begin; });
    for (const PromptMark& mark : marks_) {
        const bool is_new = warnings_.empty() || warnings_.back().at != mark.at;
        if (!mark.problem.empty() && is_new && warnings_.size() < max_warnings)
            warnings_.push_back({mark.at, warning_for(mark, source)});
    }
}

void Prompt::mark_brackets_and_schedules() {
    std::vector<PromptMark> found;
    if (weighting_ == Weighting::a1111)
        schedule_ = PromptSchedule(drawn_.text(), found);

    // The brackets inside a schedule pair up, so those of all its texts can be read at once, with its own hidden.
    std::string all_texts = drawn_.text();
    for (const PromptMark& mark : found)
        if (mark.kind == PromptMark::Kind::schedule)
            all_texts.replace(mark.at.begin, mark.at.size(), mark.at.size(), '~');
    const Emphasis emphasis = read_emphasis(all_texts, weighting_);
    std::ranges::copy(emphasis.marks, std::back_inserter(found));
    find_embeddings(all_texts, emphasis.runs);

    for (PromptMark& mark : found) {
        mark.at = drawn_.in_source(mark.at);
        mark.whole = drawn_.in_source(mark.whole);
        marks_.push_back(mark);
    }
}

void Prompt::find_embeddings(std::string_view all_texts, std::span<const WeightedRun> runs) {
    std::set<std::size_t> used;
    for (const WeightedRun& run : runs)
        for (const EmbeddingNames::Use& use : embeddings_.find(run.text))
            used.insert(use.index);
    used_embeddings_.assign(used.begin(), used.end());

    // Those that were written with a prefix have their marks, which are in order.
    std::vector<TextRange> prefixed;
    for (const PromptMark& mark : marks_)
        if (mark.kind == PromptMark::Kind::embedding)
            prefixed.push_back(mark.at);
    for (const EmbeddingNames::Use& use : embeddings_.find(all_texts)) {
        const TextRange at = drawn_.in_source(use.at);
        const auto next = std::ranges::upper_bound(prefixed, at.begin, {}, &TextRange::end);
        if (used.contains(use.index) && (next == prefixed.end() || !next->overlaps(at)))
            marks_.push_back({PromptMark::Kind::embedding, at});
    }
}

std::vector<WeightedRun> Prompt::runs_at(int step, int steps) const {
    return read_emphasis(text_at(step, steps), weighting_).runs;
}

std::string warning_for(const PromptMark& mark, std::string_view source) {
    return quotation(mark.at.of(source)) + ' ' + std::string(mark.problem);
}

} // namespace tintype
