#pragma once

#include "render/worker/messages.h"

// The worker run by itself, for checks on a machine without Qt. Results go to standard output.

namespace tintype::worker {

struct Options {
    message::DeviceChoice choice;
    std::string tier;
    bool stream = false;
    bool profile = false;
    std::string weights; ///< The benchmark's stored type.
    std::string name;    ///< Of the benchmark or network, or a part of the op cases' names.
    Settings settings;
    double timestep = 0;
    std::filesystem::path input;
    std::filesystem::path context;
    std::filesystem::path pooled;
    std::filesystem::path output;
};

void print_devices(const Options& options);
/// In every tier, unless one is named. Throws if a case fails.
void run_op_table(const Options& options);
void run_bench(const Options& options);
/// Reads binary PPM, and writes raw 8-bit RGB.
void draw_picture(const Options& options);
/// Draws three pictures in one pipeline, and times their phases: without the LoRAs, the same again, and with them.
void time_pictures(const Options& options);
/// Reads and writes raw f32, in torch's layouts.
void run_network(const Options& options);

void write_file(const std::filesystem::path& path, std::span<const std::byte> bytes);

} // namespace tintype::worker
