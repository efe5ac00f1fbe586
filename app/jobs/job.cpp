#include "app/jobs/job.h"

#include "app/support/text.h"
#include "app/support/work_text.h"

#include <QRandomGenerator>

#include <limits>
#include <numeric>

namespace tintype {
namespace {

auto& counted_seed(auto& settings) {
    return settings.variation_strength > 0 ? settings.variation_seed : settings.seed;
}

Error wrong_count(std::int64_t count) {
    return bad_input("A job cannot have " + std::to_string(count) + " pictures.",
                     "Ask for 1 to " + std::to_string(Job::max_count) + " at a time.");
}

FileFacts facts_of(const Run& run, const std::filesystem::path& file) {
    return run.files.value(path_to_qt(file), {.name = path_to_qt(file.stem())});
}

FileUse use_of(const Run& run, const std::filesystem::path& file) {
    const FileFacts facts = facts_of(run, file);
    return {facts.name, facts.hash.isEmpty() ? std::nullopt : std::optional(facts.hash)};
}

void record_files(const Run& run, PictureRecord& record) {
    const ModelParts& parts = run.settings.parts;
    record.model_hash = use_of(run, run.settings.model).hash;
    if (!parts.vae.empty()) {
        const FileUse vae = use_of(run, parts.vae);
        record.vae = vae.name;
        record.vae_hash = vae.hash;
    }
    for (const Lora& lora : parts.loras) {
        const FileFacts facts = facts_of(run, lora.file);
        LoraUse use{facts.name, lora.weight, use_of(run, lora.file).hash};
        if (lora.text_weight != lora.weight)
            use.text_weight = lora.text_weight;
        if (facts.total > 0) {
            use.applied = facts.applied;
            use.total = facts.total;
        }
        record.loras.push_back(use);
    }
    for (const std::filesystem::path& file : parts.text_encoders)
        record.text_encoders.push_back(use_of(run, file));
    for (const NamedEmbedding& embedding : parts.embeddings)
        record.embeddings.push_back(use_of(run, embedding.file));
}

/// Its hash is known once it has been gathered.
std::optional<FileUse> picture_use(const Run& run, const std::filesystem::path& file) {
    return file.empty() ? std::nullopt : std::optional(FileUse{path_to_qt(file.filename()), use_of(run, file).hash});
}

void record_work(const Run& run, PictureRecord& record) {
    const Settings& settings = run.settings;
    const Source& source = settings.source;
    const auto unless_zero = [](int number) { return number == 0 ? std::nullopt : std::optional(number); };
    record.parent = picture_use(run, source.image);
    record.mask = picture_use(run, source.mask);
    if (record.parent)
        record.denoise = source.strength;
    if (source.margins != Margins())
        record.margins = margins_text(source.margins);
    if (source.repaints())
        record.feather = source.feather;
    record.only_masked = source.repaints() && source.only_masked;
    if (source.background != Source().background)
        record.background = colour_text(source.background);
    for (const std::filesystem::path& reference : settings.references)
        record.references.push_back(*picture_use(run, reference));
    for (const Control& control : settings.parts.controls) {
        const auto [name, hash] = use_of(run, control.file);
        record.controls.push_back({name, hash, picture_use(run, control.picture),
                                   control.edges ? std::optional(thresholds_text(*control.edges)) : std::nullopt,
                                   control.mode.empty() ? std::nullopt : std::optional(to_qt(control.mode)),
                                   control.strength, control.start, control.end});
    }
    if (settings.has_hires())
        record.second_pass = {settings.hires.scale, unless_zero(settings.hires.steps), settings.hires.strength};
    if (!settings.upscaler.empty() && (record.parent || record.second_pass))
        record.upscaler = use_of(run, settings.upscaler);
    record.tile = unless_zero(settings.tile);
    record.dpi = unless_zero(settings.dpi);
}

} // namespace

void Run::note_file(const ModelInfo& file, const QString& sha256, const LoraReport& report) {
    constexpr qsizetype recorded_digits = 10;
    files.insert(path_to_qt(file.path), {to_qt(file.name), sha256.left(recorded_digits), report.applied, report.total});
}

Run Run::slice(int first, int pictures) const {
    Run part = *this;
    counted_seed(part.settings) += first;
    part.count = pictures;
    return part;
}

int Job::count() const {
    return std::transform_reduce(runs.begin(), runs.end(), 0, std::plus(), [](const Run& run) { return run.count; });
}

Run Job::picture(int index) const {
    for (const Run& run : runs) {
        if (index < run.count)
            return run.slice(index, 1);
        index -= run.count;
    }
    throw std::out_of_range("The job has no such picture.");
}

void validate(const Run& run) {
    validate(run.settings);
    constexpr std::uint64_t last_seed = std::numeric_limits<std::uint64_t>::max();
    const std::uint64_t seed = counted_seed(run.settings);
    if (run.count < 1 || run.count > Job::max_count)
        throw wrong_count(run.count);
    if (seed > last_seed - (run.count - 1))
        throw bad_input(std::to_string(run.count) + " pictures from the seed " + std::to_string(seed) +
                            " would pass the largest seed, " + std::to_string(last_seed) + '.',
                        "Start from a smaller seed.");
}

void validate(const Job& job) {
    validate_count(job);
    for (const Run& run : job.runs)
        validate(run);
}

void validate_count(const Job& job) {
    std::int64_t count = 0;
    for (const Run& run : job.runs) {
        if (run.count < 1)
            throw wrong_count(run.count);
        count += run.count;
    }
    if (count < 1 || count > Job::max_count)
        throw wrong_count(count);
}

PictureRecord record_of(const Run& run) {
    PictureRecord record = record_of(run.settings, run.model_name);
    if (!run.prompt_template.empty())
        record.prompt_template = to_qt(run.prompt_template);
    if (!run.negative_template.empty())
        record.negative_template = to_qt(run.negative_template);
    record_files(run, record);
    if (!run.settings.draws() && run.settings.prompt.empty()) // A photograph that was only enlarged.
        record = {.app = record.app, .app_version = record.app_version, .width = record.width, .height = record.height};
    record_work(run, record);
    return record;
}

bool is_one_plain_pass(const Settings& settings) {
    return settings.draws() && !settings.has_hires() && settings.parts.controls.empty() &&
           settings.references.empty() && settings.tile == 0;
}

Settings default_settings(const ModelInfo& model) {
    return {.model = model.path,
            .seed = random_seed(),
            .steps = model.defaults.steps,
            .cfg = model.defaults.cfg,
            .sampler = model.defaults.sampler,
            .schedule = model.defaults.schedule,
            .width = model.defaults.side,
            .height = model.defaults.side,
            .clip_skip = model.defaults.clip_skip};
}

std::uint64_t random_seed() {
    return QRandomGenerator::global()->bounded(std::numeric_limits<quint32>::max() - Job::max_count);
}

} // namespace tintype
