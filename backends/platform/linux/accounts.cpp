#include "backends/platform/linux/accounts.h"

#include "backends/platform/linux/sysfs.h"

#include <algorithm>
#include <cstdio>
#include <memory>
#include <vector>

#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tintype::accounts {
namespace {

/// The real system's accounts may come from a directory service, so only `ask_system` knows them all.
template <class Entry>
const Entry* look_up(const char* file, Entry* (*next)(FILE*), const auto& matches, const auto& ask_system) {
    const std::filesystem::path root = graphics::system_root();
    const std::unique_ptr<FILE, int (*)(FILE*)> list(root == "/" ? nullptr : std::fopen((root / file).c_str(), "r"),
                                                     std::fclose);
    if (!list)
        return ask_system();
    const Entry* entry = next(list.get());
    while (entry != nullptr && !matches(*entry))
        entry = next(list.get());
    return entry;
}

Group standing_in(unsigned id, const group* entry) {
    std::vector<gid_t> held(static_cast<std::size_t>(::getgroups(0, nullptr)));
    held.resize(static_cast<std::size_t>(std::max(0, ::getgroups(static_cast<int>(held.size()), held.data()))));
    Group found{.id = id, .in_login = id == ::getegid() || std::ranges::count(held, id) > 0};
    if (entry == nullptr)
        return found;
    found.name = entry->gr_name;
    std::vector<std::string> members;
    for (char** member = entry->gr_mem; *member != nullptr; ++member)
        members.emplace_back(*member);
    found.on_file = std::ranges::count(members, user_name()) > 0;
    return found;
}

} // namespace

std::string user_name() {
    const uid_t id = ::getuid();
    const passwd* entry = look_up(
        "etc/passwd", ::fgetpwent, [&](const passwd& user) { return user.pw_uid == id; },
        [&] { return ::getpwuid(id); });
    return entry != nullptr ? entry->pw_name : "";
}

Group group_of(const std::filesystem::path& file) {
    struct stat status{};
    ::stat(file.c_str(), &status);
    const gid_t id = status.st_gid;
    return standing_in(id, look_up(
                               "etc/group", ::fgetgrent, [&](const group& entry) { return entry.gr_gid == id; },
                               [&] { return ::getgrgid(id); }));
}

std::optional<Group> group_named(const std::string& name) {
    const group* found = look_up(
        "etc/group", ::fgetgrent, [&](const group& entry) { return entry.gr_name == name; },
        [&] { return ::getgrnam(name.c_str()); });
    return found != nullptr ? std::optional(standing_in(found->gr_gid, found)) : std::nullopt;
}

} // namespace tintype::accounts
