#include "app/batch/batch.h"

#include "app/batch/grid.h"
#include "app/batch/list_header.h"
#include "app/batch/part_resolver.h"
#include "app/batch/prompt_list.h"
#include "app/batch/prompt_template.h"
#include "app/batch/refusals.h"
#include "app/batch/warnings.h"
#include "app/batch/work_resolver.h"
#include "app/support/text.h"

#include <QCoreApplication>

#include <algorithm>
#include <unordered_map>

namespace tintype {
namespace {

/// Keeps the negative prompt from drawing in step with the prompt.
constexpr std::uint64_t negative_stream = 0x6e65676174697665;

/// A run whose prompts are still templates.
struct PlannedCell {
    Run run;
    const Phrase* prompt;
    const Phrase* negative;

    std::uint64_t combinations() const { return saturating_product(prompt->count(), negative->count()); }
};

/// One prompt of the list, in each cell of the grid.
struct PlannedRow {
    int line;
    std::vector<PlannedCell> cells;
    std::uint64_t combinations; ///< That are drawn one after the other.
};

std::vector<ListedRun> with_each_picture(std::vector<ListedRun> listed) {
    std::vector<ListedRun> all;
    for (ListedRun& row : listed) {
        if (all.size() > Job::max_count)
            throw too_many_pictures(all.size(), "Ask for fewer, or make several batches.");
        if (row.run.settings.source.image.empty())
            all.push_back(std::move(row));
        else
            for (Run& run : runs_for_folder(row.run))
                all.push_back({row.line, std::move(run)});
    }
    return all;
}

/// A batch that is checked and counted, but not expanded.
class BatchPlan {
public:
    BatchPlan(const Batch& batch, ModelFinder& models)
        : parts(models), work_(models), draws_(batch.draw_choices),
          usual_size_(batch.settings.width, batch.settings.height),
          reader_(batch.wildcards.empty() ? models.preferences().wildcards() : batch.wildcards) {
        const Grid grid(batch.across, batch.down, models);
        Run form{.settings = batch.settings, .model_name = batch.model_name, .count = batch.count};
        if (batch.size_follows_picture) // Open, unless a row or an axis gives one.
            form.settings.width = form.settings.height = 0;
        const std::vector<ListedRun> listed = with_each_picture(
            batch.prompt_list.trimmed().isEmpty() ? std::vector<ListedRun>{{0, form}}
                                                  : read_prompt_list(batch.prompt_list, form, models));
        std::uint64_t least = 0;
        for (const ListedRun& row : listed)
            least = saturating_sum(least, saturating_product(grid.size(), std::max(row.run.count, 0)));
        if (least > Job::max_count)
            throw too_many_pictures(least, "Ask for fewer, or make several batches.");

        for (const ListedRun& row : listed) {
            try {
                add(row, grid);
            } catch (const Error& error) {
                throw on_line(row.line, error);
            }
        }
        if (count > Job::max_count)
            throw too_many_pictures(count, "Use fewer options, or draw one combination for each picture (--random).");
        sheet = grid.sheet();
    }

    /// Hands over the runs in order, for as long as `take` returns true.
    void each_run(const std::function<bool(Run)>& take) {
        for (const PlannedRow& row : rows) {
            const PlannedCell& first = row.cells[0];
            const bool singly = sheet || (draws_ && first.combinations() > 1);
            const bool varied =
                std::ranges::any_of(row.cells, [](auto& cell) { return cell.run.settings.variation_strength > 0; });
            for (std::uint64_t combination = 0; combination < row.combinations; ++combination) {
                for (int picture = 0; picture < (singly ? first.run.count : 1); ++picture) {
                    for (const PlannedCell& cell : row.cells) {
                        // All cells of a page move on by the same seed, even where only some have a variation.
                        Run run = cell.run;
                        (varied ? run.settings.variation_seed : run.settings.seed) += picture;
                        run.count = singly ? 1 : run.count;
                        resolve(run, cell, combination, row.line);
                        if (!take(std::move(run)))
                            return;
                    }
                }
            }
        }
    }

    PartResolver parts;
    std::vector<PlannedRow> rows;
    std::optional<Sheet> sheet;
    std::uint64_t count = 0;
    bool has_choices = false;

private:
    const Phrase* phrase(const std::string& text, const std::string& weighting) {
        const std::string key = weighting + ' ' + text;
        auto found = phrases_.find(key);
        if (found == phrases_.end())
            found = phrases_.emplace(key, reader_.read(to_qt(text), weighting)).first;
        has_choices = has_choices || found->second.depth() > 0;
        return &found->second;
    }

    void add(const ListedRun& listed, const Grid& grid) {
        PlannedRow row{listed.line, {}, 1};
        for (std::uint64_t i = 0; i < grid.size(); ++i) {
            Run run = grid.cell(listed.run, i);
            auto [width, height] = std::tie(run.settings.width, run.settings.height);
            const bool open = width == 0 && height == 0;
            width = width == 0 ? usual_size_.width() : width;
            height = height == 0 ? usual_size_.height() : height;
            parts.warn(work_.resolve(run, open));
            parts.resolve_given(run);
            validate(run);
            const Phrase* prompt = phrase(run.settings.prompt, run.settings.weighting);
            const Phrase* negative = phrase(run.settings.negative, run.settings.weighting);
            row.cells.push_back({std::move(run), prompt, negative});
            if (!draws_ && row.cells[i].combinations() != row.cells[0].combinations())
                throw bad_input("The cells of the grid have different numbers of combinations.",
                                "Give each the same number, or draw one combination for each picture (--random).");
        }
        row.combinations = draws_ ? 1 : row.cells[0].combinations();
        count = saturating_sum(count, saturating_product(row.combinations, grid.size() * listed.run.count));
        rows.push_back(std::move(row));
    }

    void resolve(Run& run, const PlannedCell& cell, std::uint64_t combination, int line) {
        const auto replace = [](std::string& text, std::string& kept, std::string result) {
            if (result != text)
                kept = std::exchange(text, std::move(result));
        };
        try {
            Settings& settings = run.settings;
            const std::uint64_t negatives = cell.negative->count();
            replace(settings.prompt, run.prompt_template,
                    draws_ ? cell.prompt->draw(settings.seed) : cell.prompt->combination(combination / negatives));
            replace(settings.negative, run.negative_template,
                    draws_ ? cell.negative->draw(settings.seed ^ negative_stream)
                           : cell.negative->combination(combination % negatives));
            validate(run);
            parts.resolve_prompts(run);
        } catch (const Error& error) {
            throw on_line(line, error);
        }
    }

    WorkResolver work_;
    bool draws_;
    QSize usual_size_;
    TemplateReader reader_;
    std::unordered_map<std::string, Phrase> phrases_;
};

QString batch_title(const BatchPlan& plan, const Batch& batch) {
    const bool listed = plan.rows[0].line > 0;
    QString title = to_qt(listed ? plan.rows[0].cells[0].run.settings.prompt : batch.settings.prompt).simplified();
    if (plan.rows.size() > 1)
        title = (listed ? QCoreApplication::translate("Batch", "%1 prompts: %2")
                        : QCoreApplication::translate("Batch", "%1 pictures: %2"))
                    .arg(QString::number(plan.rows.size()), title);
    if (!plan.sheet)
        return title;
    QStringList axes{plan.sheet->across_title, plan.sheet->down_title};
    axes.removeAll(QString());
    return axes.join(" × ") + ": " + title;
}

Job merged_work(const BatchPlan& plan) {
    Job work;
    std::map<std::tuple<std::string, std::string, int, int, int, bool>, std::size_t> places;
    for (const PlannedRow& row : plan.rows) {
        for (const PlannedCell& cell : row.cells) {
            const Settings& s = cell.run.settings;
            const auto [place, is_new] = places.try_emplace(
                {cell.run.model_name, s.sampler, s.total_steps(), s.width, s.height, s.guided()}, work.runs.size());
            if (is_new)
                work.runs.push_back(cell.run.slice(0, 0));
            work.runs[place->second].count += int(row.combinations) * cell.run.count;
        }
    }
    return work;
}

} // namespace

Job expand(const Batch& batch, ModelFinder& models) {
    BatchPlan plan(batch, models);
    Job job{.title = batch_title(plan, batch), .sheet = plan.sheet, .recipe = to_stored(batch)};
    plan.each_run([&](Run run) {
        job.runs.push_back(std::move(run));
        return true;
    });
    job.warnings = plan.parts.warnings();
    return job;
}

Job expand(const Batch& batch, const Preferences& preferences, LibraryPtr library) {
    ModelFinder models(preferences, std::move(library));
    return expand(batch, models);
}

Forecast forecast(const Batch& batch, ModelFinder& models, int first) {
    BatchPlan plan(batch, models);
    Forecast result{.count = int(plan.count), .has_choices = plan.has_choices, .work = merged_work(plan)};
    plan.each_run([&](const Run& run) {
        for (int i = 0; i < run.count && std::ssize(result.first) < first; ++i)
            result.first.push_back(run.slice(i, 1));
        return std::ssize(result.first) < first;
    });
    result.warnings = title_warnings(batch.prompt_list) + plan.parts.warnings() + syntax_warnings(result.first);
    return result;
}

Forecast forecast(const Batch& batch, const Preferences& preferences, int first, LibraryPtr library) {
    ModelFinder models(preferences, std::move(library));
    return forecast(batch, models, first);
}

} // namespace tintype
