#include "render/doctor/doctor.h"

#include "backends/platform/amd_clocks.h"
#include "backends/platform/cache_file.h"
#include "backends/platform/system.h"
#include "render/devices/ranking.h"
#include "render/doctor/examination.h"

namespace tintype::doctor {
namespace {

/// The general advice on a missing driver gives way to the first that knows the cause.
std::vector<Advice> joined(std::vector<Advice> advice, const Diagnoses& diagnoses) {
    for (const Diagnosis& diagnosis : diagnoses) {
        const auto general = std::ranges::find(advice, no_gpu_driver());
        if (diagnosis.urgency == Urgency::card_lost && general != advice.end())
            *general = {general->problem + ' ' + diagnosis.advice.problem, diagnosis.advice.fix,
                        diagnosis.advice.command};
        else
            advice.push_back(diagnosis.advice);
    }
    return advice;
}

bool is_news(const Advice& advice) {
    const CacheFile file("devices/told", 1);
    const std::string told = file.read();
    if (told.find(advice.problem) != std::string::npos)
        return false;
    file.write(told + advice.problem + '\n');
    return true;
}

Hardware hardware_of(const Patient& card) {
    Hardware hardware{card.name, card.target, card.pci_address};
    if (card.is_amd() && this_system == System::gnu_linux) {
        hardware.target = card.target.empty() ? "unknown" : card.target;
        hardware.memory_mhz = amd::memory_clock(card).top_mhz();
        hardware.bytes_per_second = card.bytes_per_second();
    }
    return hardware;
}

} // namespace

DeviceOverview with_diagnosis(DeviceOverview overview, std::span<const Survey> surveys) {
    const Examination examination(overview, surveys);
    overview.advice = joined(overview.advice, diagnose(examination));
    std::ranges::transform(examination.cards, std::back_inserter(overview.hardware), hardware_of);
    return overview;
}

std::vector<Advice> advice_for_picture(const DeviceOverview& overview, std::span<const Survey> surveys) {
    Diagnoses diagnoses = diagnose(Examination(overview, surveys));
    std::erase_if(diagnoses, [](const Diagnosis& diagnosis) {
        return diagnosis.urgency == Urgency::optional ||
               (diagnosis.urgency == Urgency::once && !is_news(diagnosis.advice));
    });
    return joined(overview.advice, diagnoses);
}

} // namespace tintype::doctor
