#include "backends/platform/system_files.h"

#include <algorithm>
#include <fstream>

namespace tintype {

std::string first_line(const std::filesystem::path& file) {
    std::string line;
    std::ifstream stream(file);
    std::getline(stream, line);
    return line;
}

std::uint64_t read_number(const std::filesystem::path& file) {
    std::uint64_t number = 0;
    std::ifstream stream(file);
    stream.unsetf(std::ios::basefield);
    stream >> number;
    return number;
}

std::map<std::string, std::string> read_assignments(const std::filesystem::path& file) {
    std::map<std::string, std::string> values;
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line);) {
        std::erase_if(line, [](char c) { return c == '"' || c == '\''; });
        if (const std::size_t equals = line.find('='); equals != std::string::npos)
            values[line.substr(0, equals)] = line.substr(equals + 1);
    }
    return values;
}

std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder) {
    std::error_code ignored;
    std::vector<std::filesystem::path> entries(std::filesystem::directory_iterator(folder, ignored), {});
    std::ranges::sort(entries);
    return entries;
}

bool is_present(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::exists(path, ignored);
}

} // namespace tintype
