#pragma once

#include "render/pipeline/settings.h"

#include <QJsonObject>
#include <QMap>
#include <QSize>
#include <QString>
#include <QStringList>

#include <cstdint>
#include <optional>
#include <vector>

namespace tintype {

struct LoraUse {
    QString name;
    double weight = 1;
    std::optional<QString> hash;
    std::optional<double> text_weight; ///< Where it is not the same.
    std::optional<int> applied;        ///< Layers, as in LoraReport.
    std::optional<int> total;

    bool operator==(const LoraUse&) const = default;
};

struct FileUse {
    QString name;
    std::optional<QString> hash;

    bool operator==(const FileUse&) const = default;
};

struct ControlUse {
    QString name;
    std::optional<QString> hash;
    std::optional<FileUse> picture; ///< Unless it followed the parent.
    std::optional<QString> edges;   ///< Canny's thresholds.
    std::optional<QString> mode;
    double strength = 1, start = 0, end = 1;

    bool operator==(const ControlUse&) const = default;
};

/// A hires or refiner pass, after the one that the record's settings describe.
struct SecondPass {
    std::optional<double> scale;
    std::optional<int> steps;
    std::optional<double> denoise;
    std::optional<QString> model;

    bool operator==(const SecondPass&) const = default;
};

/// What a picture says about how it was made. Whatever it does not say is empty.
struct PictureRecord {
    std::optional<QString> app;
    std::optional<QString> app_version;
    std::optional<QString> prompt;
    std::optional<QString> negative;
    std::optional<std::uint64_t> seed;
    std::optional<int> steps;
    std::optional<double> cfg;
    std::optional<QString> sampler; ///< The engine's name, or for one that it lacks, the name as written.
    std::optional<QString> schedule;
    std::optional<int> width;
    std::optional<int> height;
    std::optional<int> clip_skip;
    std::optional<QString> model; ///< A name, never a path: pictures get shared.
    std::optional<double> guidance_rescale;
    std::optional<QString> weighting; ///< As in Settings, or a syntax that restoring converts: "compel", "novelai".
    std::optional<QString> noise;     ///< As in Settings; empty where the app's rules are unknown.
    std::optional<std::uint64_t> step_seed_offset;
    std::optional<std::uint64_t> variation_seed;
    std::optional<double> variation_strength;
    std::optional<QString> prompt_template; ///< As typed, where choices or wildcards made the prompt from it.
    std::optional<QString> negative_template;
    std::optional<QString> backend;
    std::optional<QString> device;
    bool from_parameters = false; ///< Whether it was read from text in A1111's format.
    QSize pixel_size;             ///< The file's own, which differs from width and height after an upscale.

    // Tintype's own hashes are the first ten digits of a file's SHA-256, which Civitai calls AutoV2.
    std::optional<QString> model_hash;
    std::optional<QString> vae;
    std::optional<QString> vae_hash;
    std::vector<LoraUse> loras;
    std::vector<FileUse> text_encoders;
    std::vector<FileUse> embeddings;
    std::optional<QString> prediction; ///< Where it was not left to the model.

    // Work on a picture. A picture's hash is the whole SHA-256 of its file, by which a copy is kept.
    std::optional<double> denoise; ///< The strength. Present if the picture started from another one.
    std::optional<FileUse> parent;
    std::optional<FileUse> mask;
    std::optional<QString> margins;
    std::optional<int> feather;
    bool only_masked = false;
    std::optional<QString> background;
    std::vector<FileUse> references;
    std::vector<ControlUse> controls;
    std::optional<SecondPass> second_pass;
    std::optional<FileUse> upscaler; ///< A file, or a method: "latent".
    std::optional<int> tile;
    std::optional<int> dpi;

    bool faster = false;

    // What other apps record and the engine cannot use.
    QStringList features;         ///< Whatever else changed the picture, in English: "ControlNet".
    QMap<QString, QString> other; ///< The remaining keys, as written.

    /// What it was made from: its parent, its first reference, or the picture whose edges it follows. It may be null.
    const FileUse* origin() const;
    bool has_settings() const { return prompt || seed || steps; }
    bool operator==(const PictureRecord&) const = default;
};

/// The record of a picture that this release makes, but for where it ran and for the files of its parts.
PictureRecord record_of(const Settings& settings, const std::string& model_name);

/// The keys that `generate` and `inspect` share, null where unknown.
QJsonObject settings_json(const PictureRecord& record);
/// The keys of inspect's `unused`, null where there is none.
QJsonObject unused_json(const PictureRecord& record);

/// The stored form, which docs/pictures.md describes.
QByteArray write_record(const PictureRecord& record);
/// Reads the keys that it knows, of any version. Empty if this is no record.
std::optional<PictureRecord> read_record(const QByteArray& text);

} // namespace tintype
