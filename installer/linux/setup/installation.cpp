#include "installer/linux/setup/installation.h"

#include "backends/platform/error.h"
#include "installer/linux/setup/files.h"

#include <algorithm>
#include <sstream>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace tintype::setup {
namespace {

namespace fs = std::filesystem;

constexpr const char* list_name = "installed-files.txt";
constexpr std::string_view list_heading = "Tintype's files, format 1";

std::string list_of(const Payload& payload) {
    std::ostringstream list;
    list << list_heading << '\n';
    for (const Payload::File& file : payload.files())
        list << file.checksum << ' ' << file.name << '\n';
    return list.str();
}

int lock_folder(const fs::path& folder) {
    fs::create_directories(folder);
    const int lock = ::open(folder.c_str(), O_RDONLY | O_CLOEXEC);
    ::flock(lock, LOCK_EX);
    return lock;
}

} // namespace

Installation::Installation(fs::path folder) : folder_(std::move(folder)), lock_(lock_folder(folder_.parent_path())) {}

Installation::~Installation() {
    ::close(lock_);
}

bool Installation::holds(const Payload& payload) const {
    return read_text(folder_ / list_name) == list_of(payload) &&
           std::ranges::all_of(payload.files(), [this](const Payload::File& file) {
               std::error_code missing;
               return fs::file_size(folder_ / file.name, missing) == file.bytes;
           });
}

void Installation::replace_with(const Payload& payload) const {
    refuse_while_running();
    const fs::path staged = folder_ / ".unpacking";
    try {
        for (const Payload::File& file : payload.files())
            payload.extract(file, staged / file.name);
        write_text(staged / list_name, list_of(payload));
    } catch (...) {
        fs::remove_all(staged);
        throw;
    }
    remove();
    fs::rename(staged / list_name, folder_ / list_name); // First, so that a half-done installation can be removed.
    for (const Payload::File& file : payload.files()) {
        fs::create_directories((folder_ / file.name).parent_path());
        fs::rename(staged / file.name, folder_ / file.name);
    }
    fs::remove_all(staged);
}

void Installation::remove() const {
    refuse_while_running();
    std::istringstream list(read_text(folder_ / list_name));
    if (std::string line; std::getline(list, line) && line == list_heading)
        while (std::getline(list, line)) {
            fs::path name = line.substr(line.find(' ') + 1);
            fs::remove(folder_ / name);
            do
                name = name.parent_path();
            while (!name.empty() && ::rmdir((folder_ / name).c_str()) == 0);
        }
    fs::remove(folder_ / list_name);
    ::rmdir(folder_.c_str());
}

// A running window would start a worker of another version. Linux lets nobody write to a program that runs.
void Installation::refuse_while_running() const {
    if (const int file = ::open(program().c_str(), O_WRONLY | O_CLOEXEC); file >= 0)
        ::close(file);
    else if (errno == ETXTBSY)
        throw failure("Tintype is running.", "Close it, and open this file again. Its queue is kept.");
}

} // namespace tintype::setup
