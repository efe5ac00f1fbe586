#pragma once

#include "app/preferences/preferences.h"
#include "app/support/background.h"

#include <QObject>

namespace tintype {

/// The preferences of a running window: a change holds at once, and is written in the background.
class PreferenceStore : public QObject {
    Q_OBJECT

public:
    const Preferences& get() const { return preferences_; }
    void change(const PreferenceChange& change);

signals:
    void changed();
    void failed(const tintype::Error& error);

private:
    Preferences preferences_ = load_preferences();
    Background background_;
};

} // namespace tintype
