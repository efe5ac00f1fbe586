#pragma once

#include <map>
#include <optional>
#include <string>

/// The environment, in UTF-8.
namespace tintype::variables {

/// Empty if it is not set.
std::string get(const std::string& name);
std::map<std::string, std::string> all();
/// Without a value, removes it. Libraries and child processes see the change.
void set(const std::string& name, const std::optional<std::string>& value);

} // namespace tintype::variables
