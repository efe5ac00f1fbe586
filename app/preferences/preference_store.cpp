#include "app/preferences/preference_store.h"

namespace tintype {

void PreferenceStore::change(const PreferenceChange& change) {
    const Preferences before = preferences_;
    change(preferences_);
    if (preferences_ == before)
        return;
    background_.run([change] { return change_preferences(change); }, [](const Preferences&) {},
                    [this](const Error& error) { emit failed(error); });
    emit changed();
}

} // namespace tintype
