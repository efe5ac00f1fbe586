#include "app/batch/grid.h"

#include "app/support/text.h"

#include <QCoreApplication>

namespace tintype {
namespace {

struct WordSwap {
    QString word;
    QString replacement;
};

/// In one pass, so that what one axis writes is not taken for the other's word.
std::string with_swaps(const std::string& prompt, const std::vector<WordSwap>& swaps) {
    const QString text = to_qt(prompt);
    QString result;
    for (QStringView rest = text; !rest.isEmpty();) {
        const auto swap = std::ranges::find_if(swaps, [&](const WordSwap& s) { return rest.startsWith(s.word); });
        result += swap == swaps.end() ? rest.first(1) : QStringView(swap->replacement);
        rest = rest.sliced(swap == swaps.end() ? 1 : swap->word.size());
    }
    return result.toStdString();
}

void swap_words(Settings& settings, const std::vector<WordSwap>& swaps) {
    for (const WordSwap& swap : swaps)
        if (swap.word.isEmpty() || !to_qt(settings.prompt + '\n' + settings.negative).contains(swap.word))
            throw bad_input("The word to replace, " + in_quotes(swap.word.toStdString()) +
                                ", is in neither the prompt nor the negative prompt.",
                            "The first value is the word as the prompt spells it; the others take its place.");
    settings.prompt = with_swaps(settings.prompt, swaps);
    settings.negative = with_swaps(settings.negative, swaps);
}

} // namespace

Grid::Grid(const Axis& across, const Axis& down, ModelFinder& models)
    : models_(models), sides_{side(across), side(down)} {
    const auto& [x, y] = sides_;
    const QStringList names{x.kind.name, y.kind.name};
    const bool adds = x.kind.field && x.kind.field->repeats;
    const bool same = names[0] == names[1] && !adds && (names[0] != Axis::word || x.values[0] == y.values[0]);
    const bool overlap = names.contains("size") && (names.contains("width") || names.contains("height"));
    if (!names[0].isEmpty() && (same || overlap))
        throw bad_input("Both axes vary " + in_quotes(x.kind.label.toStdString()) + '.',
                        "Choose something else for one of them.");
}

Grid::Side Grid::side(const Axis& axis) const {
    if (axis.setting.isEmpty())
        return {};
    Side side{find_axis_kind(axis.setting), {}, {}};
    side.values = axis_values(side.kind, axis.values);
    Run trial;
    for (const QString& value : std::as_const(side.values)) {
        trial.settings.parts.loras = {Lora()}; // For a weight to go to.
        trial.settings.parts.controls = {Control()};
        if (side.kind.field)
            side.kind.field->parse(side.kind.field->name, value, trial.settings);
        if (side.kind.name == Axis::model)
            models_.assign(trial, value);
        side.labels << (side.kind.name == Axis::model ? to_qt(trial.model_name)
                        : value.isEmpty()             ? QCoreApplication::translate("Settings", "(none)")
                                                      : value);
    }
    return side;
}

Run Grid::cell(Run run, std::uint64_t index) const {
    std::vector<SettingValue> values;
    std::vector<WordSwap> swaps;
    for (const Side& side : sides_) {
        const QString& value = side.values[qsizetype(index % side.values.size())];
        index /= side.values.size();
        if (side.kind.field)
            values.push_back({side.kind.field, value});
        else if (side.kind.name == Axis::model)
            models_.assign(run, value);
        else if (side.kind.name == Axis::word)
            swaps.push_back({side.values[0], value});
    }
    std::ranges::stable_sort(values, {}, &SettingValue::field); // A LoRA comes before its weight.
    assign(run.settings, values);
    if (!swaps.empty())
        swap_words(run.settings, swaps);
    return run;
}

std::optional<Sheet> Grid::sheet() const {
    const auto& [x, y] = sides_;
    if (x.kind.name.isEmpty() && y.kind.name.isEmpty())
        return {};
    return Sheet{x.kind.label, y.kind.label, x.labels, y.labels};
}

} // namespace tintype
