#pragma once

#include "app/about/release_check.h"
#include "app/devices/device_check.h"
#include "app/devices/device_list.h"
#include "app/downloads/downloads.h"
#include "app/downloads/outlook.h"
#include "app/gallery/recent_pictures.h"
#include "app/jobs/job_queue.h"
#include "app/jobs/pace.h"
#include "app/library/model_library.h"
#include "app/preferences/folders.h"
#include "app/preferences/preference_store.h"
#include "app/worker/worker_client.h"

namespace tintype {

/// All the state that a window shows.
struct Session {
    PreferenceStore preferences;
    ModelLibrary models{preferences};
    WorkerClient worker;
    DeviceList devices{worker, preferences};
    DeviceCheck check{worker};
    JobQueue queue{worker, preferences, folders::data() / "queue.sqlite"};
    Pace pace{queue, devices};
    Forecasts forecasts{worker, queue};
    RecentPictures recent;
    Downloads downloads{preferences, models};
    ReleaseCheck releases{preferences, packaged_release_address()};

    /// What the next job is drawn on, and within how much memory.
    DeviceChoice choice() const;

    /// The same, for judging a model that is not here yet.
    Computer computer();

    /// What a job of a few runs would take by the worker's forecast: its worst fit, and its seconds for all pictures.
    std::optional<PictureForecast> foresee(const Job& job);

    /// Where the next picture goes.
    Destination destination() const;

    /// Moves the pictures folder, also for the pictures that are waiting. Empty for the default.
    /// The old one stays in the gallery.
    void set_pictures_folder(const QString& folder);

    /// Changes where downloads go. Empty for the default. The old folder stays in the library.
    void set_models_folder(const QString& folder);
};

} // namespace tintype
