#pragma once

#include "app/cli/arguments.h"
#include "app/jobs/job.h"
#include "app/preferences/preferences.h"

namespace tintype::cli {

/// The job that `generate`'s arguments describe, with the model's defaults for the rest. Throws bad_input.
Job job_from(const Arguments& arguments, const Preferences& preferences);

} // namespace tintype::cli
