#include "backends/platform/timings_file.h"

#include <cstring>

namespace tintype {
namespace {

/// Programs that share a card take turns of a millisecond or more.
constexpr double doubtful_answer_seconds = 5e-4;

/// One quick answer may have fallen into a pause of the other program.
bool is_much_quicker(double earlier_answer, const std::function<double()>& time_answer) {
    constexpr int tries = 8;
    constexpr double factor = 3;
    for (int i = 0; i < tries; ++i)
        if (factor * time_answer() > earlier_answer)
            return false;
    return true;
}

} // namespace

TimingsFile::TimingsFile(const std::string& name, int version)
    : file_(std::filesystem::path(speeds_folder) / name, version) {}

std::string TimingsFile::read(const std::function<double()>& time_answer) {
    const std::string saved = file_.read();
    double answer = 0;
    if (saved.size() < sizeof answer)
        return {};
    std::memcpy(&answer, saved.data(), sizeof answer);
    if (answer > doubtful_answer_seconds && is_much_quicker(answer, time_answer))
        return {};
    note_answer(answer);
    return saved.substr(sizeof answer);
}

bool TimingsFile::read(std::span<std::byte> figures, const std::function<double()>& time_answer) {
    const std::string saved = read(time_answer);
    if (saved.size() != figures.size())
        return false;
    std::memcpy(figures.data(), saved.data(), figures.size());
    return true;
}

void TimingsFile::write(std::span<const std::byte> figures) const {
    file_.write(std::string(reinterpret_cast<const char*>(&slowest_answer_), sizeof slowest_answer_)
                    .append(reinterpret_cast<const char*>(figures.data()), figures.size()));
}

} // namespace tintype
