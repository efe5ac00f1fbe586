#pragma once

#include "backends/platform/utf8_path.h"
#include "tests/render/engine/drawing.h"
#include "tests/render/models/accuracy.h"
#include "tests/render/seeded_model.h"

#include <QImage>

namespace tintype::test {

inline Pixels read_png(const std::filesystem::path& path) {
    const std::string file = read_file(path);
    const QImage image = QImage::fromData(QByteArrayView(file)).convertToFormat(QImage::Format_RGB888);
    Pixels pixels = Pixels::black(image.width(), image.height());
    for (int y = 0; y < image.height(); ++y)
        std::copy_n(image.constScanLine(y), 3 * image.width(), pixels.at(0, y));
    return pixels;
}

inline GivenPictures pictures_for(const Settings& settings) {
    const auto read = [](const std::filesystem::path& path) { return path.empty() ? Pixels() : read_png(path); };
    GivenPictures given{read(settings.source.image), read(settings.source.mask)};
    for (const Control& control : settings.parts.controls)
        given.controls.push_back(read(control.picture));
    std::ranges::transform(settings.references, std::back_inserter(given.references), read);
    return given;
}

/// The cases of some lists under tests/reference, whose models are written when they are first needed.
class SmallCases {
public:
    explicit SmallCases(const std::vector<std::filesystem::path>& lists) {
        for (const std::filesystem::path& file : lists)
            for (const auto list = std::make_shared<const SmallModels>(file);
                 const nlohmann::json& model : list->cases())
                lists_[model.at("name")] = list;
    }

    const nlohmann::json& named(const std::string& name) const { return lists_.at(name)->named(name); }
    std::vector<std::uint8_t> reference(const std::string& name) const {
        return read_png(lists_.at(name)->picture(name)).rgb;
    }

    /// `changed` is in the worker's words, as the case's own settings are.
    Settings settings(const std::string& name, const nlohmann::json& changed = nlohmann::json::object()) const {
        const std::filesystem::path folder = scratch_ / name, pictures = lists_.at(name)->picture(name).parent_path();
        if (!std::filesystem::exists(folder))
            lists_.at(name)->write(name, folder);
        nlohmann::json given = named(name).at("settings");
        given.update(changed);
        const auto path = [&](const std::string& file) {
            return file.empty() || file == "latent" ? std::filesystem::path(file)
                                                    : (file.ends_with(".png") ? pictures : folder) / file;
        };
        const QStringList size = QString::fromStdString(given.at("size")).split('x');
        Settings settings{
            .model = path(given.value("model", "")),
            .prompt = given.value("prompt", ""),
            .negative = given.value("negative", ""),
            .seed = given.value("seed", 0U),
            .steps = given.value("steps", 1),
            .cfg = given.value("cfg", 1.0),
            .sampler = given.value("sampler", "euler"),
            .schedule = given.value("schedule", "normal"),
            .width = size[0].toInt(),
            .height = size[1].toInt(),
            .clip_skip = given.value("clip-skip", 1),
            .parts = {.vae = path(given.value("vae", "")), .prediction = given.value("prediction", "")},
            .source = {.image = path(given.value("image", "")),
                       .strength = given.value("strength", 1.0),
                       .mask = path(given.value("mask", "")),
                       .feather = given.value("feather", 0)},
            .hires = {given.value("hires", 1.0), given.value("hires-strength", 1.0), given.value("hires-steps", 0)},
            .upscaler = path(given.value("upscaler", ""))};
        const auto list = [&](const char* key) { return given.value(key, std::vector<std::string>()); };
        std::ranges::transform(list("text-encoder"), std::back_inserter(settings.parts.text_encoders), path);
        std::ranges::transform(list("reference"), std::back_inserter(settings.references), path);
        for (const std::string& control : list("control")) {
            const QStringList fields = QString::fromStdString(control).split(',');
            settings.parts.controls.push_back({path(fields[0].toStdString()),
                                               path(fields[1].toStdString()),
                                               {},
                                               fields[2].toStdString(),
                                               fields[3].toDouble(),
                                               fields[4].toDouble(),
                                               fields[5].toDouble()});
        }
        return settings;
    }

    /// A row for each case in each tier. A software driver is slow, so its tiers share the cases out.
    void add_rows() const {
        QTest::addColumn<QString>("backend");
        QTest::addColumn<std::size_t>("index");
        QTest::addColumn<std::size_t>("tier");
        QTest::addColumn<QString>("name");
        for (const char* backend : {"cpu", "vulkan", "cuda"}) {
            const std::vector<DeviceInfo> devices = devices_of(backend);
            if (std::ranges::none_of(devices, &DeviceInfo::tier_count))
                QTest::newRow(backend) << QString() << std::size_t{0} << std::size_t{0} << QString();
            for (std::size_t index = 0; index < devices.size(); ++index) {
                const DeviceInfo& info = devices[index];
                for (std::size_t tier = 0; tier < info.tier_count; ++tier)
                    for (std::size_t turn = 0; const auto& [name, list] : lists_)
                        if (info.kind != DeviceKind::software || turn++ % info.tier_count == tier)
                            QTest::addRow("%s %zu %s %s", backend, index,
                                          std::string(info.tiers.at(tier).name.view()).c_str(), name.c_str())
                                << backend << index << tier << name.c_str();
            }
        }
    }

    /// The test of such a row. With the case's contrast, by default another prompt, it must fall short.
    void check_row() const {
        FETCH_DEVICE(device);
        QFETCH(QString, name);
        Pipeline pipeline(device);
        const auto decibels_with = [&, expected = reference(name.toStdString())](const nlohmann::json& changed,
                                                                                 QStringList& notices) {
            const Settings own = settings(name.toStdString(), changed);
            const Drawing drawing(pipeline, own, false, {}, pictures_for(own));
            notices += drawing.notices;
            return psnr(drawing.rgb, expected);
        };
        QStringList notices;
        const double decibels = decibels_with(nlohmann::json::object(), notices);
        qInfo("%.1f dB", decibels);
        QCOMPARE_GE(decibels, least_decibels(device.tier().activations));
        QCOMPARE(notices, QStringList()); // Nothing overflowed.
        if (device.tier().activations == DType::f32)
            QCOMPARE_LT(
                decibels_with(named(name.toStdString()).value("contrast", nlohmann::json{{"prompt", "a whale"}}),
                              notices),
                32);
    }

private:
    Scratch scratch_;
    std::map<std::string, std::shared_ptr<const SmallModels>> lists_; ///< By the name of each case.
};

} // namespace tintype::test
