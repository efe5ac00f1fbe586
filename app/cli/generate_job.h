#pragma once

#include "app/cli/arguments.h"
#include "app/jobs/job.h"
#include "app/preferences/preferences.h"

namespace tintype::cli {

/// The job that `generate`'s arguments describe, with the model's defaults for the rest. Throws bad_input.
Job job_from(const Arguments& arguments, const Preferences& preferences);

/// Where -o says.
Destination destination_from(const Arguments& arguments, const Preferences& preferences);

/// Draws it on the arguments' device and prints the results, or under --dry-run only its settings. Gives the exit code.
int draw_job(Job job, const Arguments& arguments, const Preferences& preferences);

} // namespace tintype::cli
