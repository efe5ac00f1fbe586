#include "app/prompts/edited_prompt.h"

#include "app/batch/template_marks.h"
#include "app/support/text.h"
#include "render/pipeline/settings.h"
#include "render/text/prompt.h"

namespace tintype {
namespace {

/// Between places in UTF-8 and in UTF-16.
class TextPlaces {
public:
    explicit TextPlaces(std::string_view utf8) {
        for (const unsigned char byte : utf8)
            units_.push_back(units_.back() + (byte >= 0xF0 ? 2 : (byte & 0xC0) != 0x80 ? 1 : 0));
    }

    TextRange in_units(TextRange bytes) const { return {units_[bytes.begin], units_[bytes.end]}; }
    TextRange in_bytes(TextRange units) const { return {byte_at(units.begin), byte_at(units.end)}; }

private:
    std::size_t byte_at(std::size_t unit) const { return std::ranges::upper_bound(units_, unit) - units_.begin() - 1; }

    std::vector<std::size_t> units_{0}; ///< For each byte, the units of the characters that start before it.
};

std::vector<PromptMark> choice_marks(const QString& text, std::string_view weighting) {
    std::vector<PromptMark> marks;
    std::vector<std::vector<std::size_t>> unclosed; // For each choice, its marks so far.
    for (const TemplateMark& found : template_marks(text, weighting)) {
        using enum TemplateMark::Kind;
        if (found.kind == comment)
            continue;
        const TextRange at{std::size_t(found.start), std::size_t(found.start + found.length)};
        marks.push_back({found.kind == escape ? PromptMark::Kind::escape : PromptMark::Kind::choice, at});
        if (found.kind == escape || found.kind == wildcard)
            continue;
        if (found.kind == open)
            unclosed.emplace_back();
        unclosed.back().push_back(marks.size() - 1);
        if (found.kind == close) {
            for (const std::size_t part : unclosed.back())
                marks[part].whole = {marks[unclosed.back().front()].at.begin, at.end};
            unclosed.pop_back();
        }
    }
    return marks;
}

/// Empty if the library has that LoRA, or if a choice has a part in the name.
QString unknown_lora_warning(const Prompt& prompt, TextRange at, const PromptNames& names) {
    const auto tag = std::ranges::find(prompt.loras(), at, &LoraTag::at);
    if (!names.library || tag == prompt.loras().end())
        return {};
    const QString name = to_qt(tag->name);
    const bool known = name.contains(u'~') || names.has_lora(name);
    return known ? QString() : unknown_lora(name, *names.library);
}

} // namespace

EditedPrompt::EditedPrompt(const QString& text, std::string_view weighting, const PromptNames& names) {
    const std::string source = text.toStdString();
    if (source.size() > Settings::max_prompt_bytes)
        return;

    // The engine never sees the syntax of choices, so neither does its parser here.
    const TextPlaces places(source);
    marks = choice_marks(text, weighting);
    std::string hidden = source;
    for (const PromptMark& mark : marks) {
        const TextRange bytes = places.in_bytes(mark.at);
        hidden.replace(bytes.begin, bytes.size(), bytes.size(), '~');
    }

    const Prompt prompt(hidden, rules_for(weighting, names.language), names.embeddings);
    for (PromptMark mark : prompt.marks()) {
        if (mark.kind == PromptMark::Kind::lora) {
            if (const QString unknown = unknown_lora_warning(prompt, mark.at, names); !unknown.isEmpty()) {
                mark.kind = PromptMark::Kind::lacking;
                warning = warning.isEmpty() ? unknown : warning;
            }
        }
        if (warning.isEmpty() && !mark.problem.empty())
            warning = to_qt(warning_for(mark, source));
        mark.at = places.in_units(mark.at);
        mark.whole = places.in_units(mark.whole);
        marks.push_back(mark);
    }
    std::ranges::stable_sort(marks, {}, [](const PromptMark& mark) { return mark.at.begin; });
}

} // namespace tintype
