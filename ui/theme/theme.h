#pragma once

#include "app/preferences/preference_store.h"

#include <QIcon>
#include <QObject>

#include <optional>

namespace tintype {

/// Keeps the whole application dark or light, as the preferences or else the system say.
class Theme : public QObject {
public:
    explicit Theme(const PreferenceStore& preferences);

private:
    void apply();
    bool systemIsDark() const;

    const PreferenceStore& preferences_;
    bool startedDark_;
    std::optional<bool> dark_;
};

/// One of assets/icons, by its name without the extension.
QIcon named_icon(const QString& name);

} // namespace tintype
