#include "app/library/model_library.h"

#include "backends/platform/install.h"
#include "render/weights/checkpoint.h"

namespace tintype {
namespace {

OpenModel read_model(const std::filesystem::path& path) {
    const ModelInfo info = open_model(path);
    return {info, ClipTokenizer(open_checkpoint(info.path).tokenizer)};
}

struct FirstModel {
    OpenModel model;
    std::optional<Error> trouble; ///< Why it is the starter and not the last model used.
};

FirstModel read_usual_model(const Preferences& preferences) {
    const UsualModel usual = usual_model(preferences);
    try {
        return {read_model(usual.path), usual.note.empty() ? std::nullopt : std::optional(bad_input(usual.note))};
    } catch (const Error& error) {
        return {read_model(install::starter_model()), error};
    }
}

} // namespace

void ModelLibrary::rescan() {
    background_.run([preferences = preferences_.get()] { return known_models(preferences); },
                    [this](const std::vector<KnownModel>& models) {
                        models_ = models;
                        emit modelsChanged();
                    },
                    [this](const Error& error) { emit refused(error); });
}

void ModelLibrary::chooseUsual() {
    background_.run([preferences = preferences_.get()] { return read_usual_model(preferences); },
                    [this](const FirstModel& first) {
                        adopt(first.model);
                        if (first.trouble)
                            emit refused(*first.trouble);
                    },
                    [this](const Error& error) { emit refused(error); });
    rescan();
}

void ModelLibrary::choose(const std::filesystem::path& path) {
    background_.run([path] { return read_model(path); },
                    [this](const OpenModel& model) {
                        adopt(model);
                        remember();
                    },
                    [this](const Error& error) { emit refused(error); });
}

void ModelLibrary::chooseNamed(const QString& name, const std::function<void(bool)>& then) {
    if (current_ && current_->info.name == name.toStdString())
        return then(true);
    background_.run([name, preferences = preferences_.get()] { return read_model(model_named(name, preferences)); },
                    [this, then](const OpenModel& model) {
                        adopt(model);
                        remember();
                        then(true);
                    },
                    [then](const Error&) { then(false); });
}

void ModelLibrary::adopt(const OpenModel& model) {
    const bool same = current_ && current_->info.path == model.info.path;
    current_ = model;
    if (!same)
        emit currentChanged();
}

void ModelLibrary::remember() {
    preferences_.change([path = current_->info.path](Preferences& stored) { stored.remember_model(path); });
    rescan();
}

} // namespace tintype
