#pragma once

#include "backends/platform/adapters.h"
#include "render/devices/overview.h"
#include "render/devices/survey.h"

#include <span>

// What the doctor's checks are given, and what they return.

namespace tintype::doctor {

/// A card of the system's, with the routes that the backends found to it.
struct Patient : graphics::Adapter {
    std::vector<const Finding*> routes;
    bool chosen = false;

    bool is_amd() const { return vendor == graphics::Vendor::amd; }
    /// Whether HIP has kernels for its chip, or might, since the chip is unknown.
    bool suits_hip() const;
    const Finding* route_by(std::string_view backend) const;
    /// Through that backend, or any.
    bool works(std::string_view backend = {}) const;
    /// The best that was measured, or 0.
    double bytes_per_second() const;
    /// "AMD Radeon RX 6700S (gfx1032)"
    std::string title() const;
};

/// Whether a fault is mentioned when a picture is made.
enum class Urgency : std::uint8_t {
    optional,
    once,
    always,
    card_lost, ///< Always: it is why a card cannot be used at all.
};

struct Diagnosis {
    Advice advice;
    Urgency urgency = Urgency::optional;
};
using Diagnoses = std::vector<Diagnosis>;

struct Examination {
    Examination(const DeviceOverview& overview, std::span<const Survey> made);

    /// Null if that backend was not asked for.
    const Survey* survey(std::string_view backend) const;
    /// Those that HIP might serve, if it was asked for.
    std::vector<const Patient*> hip_cards() const;
    /// Of a fault that shuts a backend out of this card.
    Urgency urgency_of_losing(const Patient& card) const;
    /// What becomes of the cards while HIP is shut out: a sentence, or nothing.
    std::string meanwhile() const;

    std::span<const Survey> surveys;
    std::vector<Patient> cards;
    bool on_processor = true;
    bool in_container = false;
};

/// Each system has its own folder of checks.
Diagnoses diagnose(const Examination& examination);

} // namespace tintype::doctor
