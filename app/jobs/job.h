#pragma once

#include "app/pictures/saving.h"
#include "render/weights/model_info.h"
#include "render/worker/messages.h"

#include <QJsonObject>
#include <QStringList>

#include <optional>
#include <vector>

namespace tintype {

/// What a picture tells of a file that drew it, in the place of its path.
struct FileFacts {
    QString name;
    QString hash;    ///< As in PictureRecord; empty if the library has not computed it.
    int applied = 0; ///< Of a LoRA, as in LoraReport.
    int total = 0;

    bool operator==(const FileFacts&) const = default;
};

/// Pictures that differ only in their seeds. Picture i has seed + i, or with a variation strength, variation seed + i.
struct Run {
    Settings settings; ///< Of the first picture.
    std::string model_name;
    int count = 1;
    std::string prompt_template; ///< As typed, where choices or wildcards made the prompt from it; else empty.
    std::string negative_template;
    QMap<QString, FileFacts> files;        ///< Of the model and its parts, by path.
    std::string build;                     ///< The same for models that draw equally fast; empty if unknown.
    std::filesystem::path preview_decoder; ///< A tiny autoencoder that fits the model, if there is one.

    void note_file(const ModelInfo& file, const QString& sha256, const LoraReport& report = {});
    /// The run of `pictures` pictures from picture `first` on.
    Run slice(int first, int pictures) const;

    bool operator==(const Run&) const = default;
};

/// The labels of a grid, whose pictures come row by row, and page by page if there are more than one of each.
struct Sheet {
    QString across_title;
    QString down_title;
    QStringList across;
    QStringList down;

    bool operator==(const Sheet&) const = default;
};

using JobId = std::int64_t;

/// One press of Generate, with every seed and prompt resolved. It may be large: move it, or pass it by reference.
struct Job {
    static constexpr int max_count = 100'000;

    std::vector<Run> runs;
    QString title; ///< Empty for the first prompt.
    std::optional<Sheet> sheet;
    QJsonObject recipe; ///< What the form held, so that the job can be edited.
    message::DeviceChoice choice;
    Destination destination;
    JobId id = 0;         ///< Given by the queue.
    QStringList warnings; ///< About its parts, for whoever queues it. They are not stored.

    int count() const;
    /// The run of that one picture. Takes time in proportion to the number of runs.
    Run picture(int index) const;
};

/// Throws bad_input unless the engine takes the settings of every picture.
void validate(const Run& run);
void validate(const Job& job);
/// Only that it has from 1 to max_count pictures, which is quick.
void validate_count(const Job& job);

/// The record of a run's first picture, but for where it ran.
PictureRecord record_of(const Run& run);

/// Whether its time is that of so many steps of the model alone, and a decode.
bool is_one_plain_pass(const Settings& settings);

/// The settings that suit a model, with a random seed and no prompt.
Settings default_settings(const ModelInfo& model);

/// Below 2^32, so that other apps take it too.
std::uint64_t random_seed();

} // namespace tintype
