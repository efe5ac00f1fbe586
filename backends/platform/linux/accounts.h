#pragma once

#include <filesystem>
#include <optional>
#include <string>

/// Who runs this process, and the groups that open devices. A system root's own etc/passwd and etc/group count first.
namespace tintype::accounts {

struct Group {
    unsigned id = 0;
    std::string name;      ///< Empty if it has none, as in a container.
    bool on_file = false;  ///< The user is a member,
    bool in_login = false; ///< and was when this login began.
};

/// Empty if the user has none.
std::string user_name();
Group group_of(const std::filesystem::path& file);
std::optional<Group> group_named(const std::string& name);

} // namespace tintype::accounts
