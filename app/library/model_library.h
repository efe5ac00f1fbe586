#pragma once

#include "app/library/models.h"
#include "app/preferences/preference_store.h"
#include "render/text/clip_tokenizer.h"

#include <QObject>

#include <optional>

namespace tintype {

struct OpenModel {
    ModelInfo info;
    ClipTokenizer tokenizer;
};

/// The models on offer and the one that is chosen. Every read of the disk happens in the background, in order.
class ModelLibrary : public QObject {
    Q_OBJECT

public:
    explicit ModelLibrary(PreferenceStore& preferences) : preferences_(preferences) {}

    const std::vector<KnownModel>& models() const { return models_; }
    /// Empty until the first choice has been read.
    const std::optional<OpenModel>& current() const { return current_; }

    void rescan();
    /// Chooses the last model used, else the starter.
    void chooseUsual();
    /// A model that cannot be used leaves the choice as it was.
    void choose(const std::filesystem::path& path);
    /// Chooses the model of that name if there is one, then tells whether there was.
    void chooseNamed(const QString& name, const std::function<void(bool found)>& then);

signals:
    void modelsChanged();
    /// Another model than before is current.
    void currentChanged();
    void refused(const tintype::Error& error);

private:
    void adopt(const OpenModel& model);
    void remember();

    PreferenceStore& preferences_;
    std::vector<KnownModel> models_;
    std::optional<OpenModel> current_;
    Background background_;
};

} // namespace tintype
