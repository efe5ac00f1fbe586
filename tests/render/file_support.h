#pragma once

#include "backends/platform/error.h"
#include "tests/checkout.h"

#include <QTemporaryDir>
#include <QTest>

#include <filesystem>
#include <format>
#include <fstream>
#include <sstream>

namespace tintype::test {

inline const std::filesystem::path source_dir = checkout();
inline const std::filesystem::path starter = source_dir / "assets/starter/model";

inline std::string read_file(const std::filesystem::path& path) {
    std::ostringstream content;
    content << std::ifstream(path, std::ios::binary).rdbuf();
    return content.str();
}

inline std::filesystem::path write_file(const std::filesystem::path& path, std::string_view content) {
    std::filesystem::create_directories(path.parent_path());
    std::filesystem::remove(path); // Some file systems wait for the disk when a file is overwritten.
    std::ofstream(path, std::ios::binary) << content;
    return path;
}

/// A temporary folder whose name would trip any code that narrows a path.
class Scratch {
public:
    Scratch() { std::filesystem::create_directories(path()); }
    std::filesystem::path path() const {
        return std::filesystem::path(folder_.path().toStdU16String()) / u8"Тест 模型 é";
    }
    std::filesystem::path operator/(const std::filesystem::path& name) const { return path() / name; }

private:
    QTemporaryDir folder_;
};

/// Empty if the action throws bad_input that has these words and a fix; otherwise, what happened instead.
template <typename Action>
std::string unless_refused(Action action, std::string_view words) {
    try {
        action();
    } catch (const Error& error) {
        const std::string said = std::format("{} {}", error.what(), error.fix());
        const bool right = error.kind() == Error::Kind::bad_input && !error.fix().empty();
        return right && said.find(words) != said.npos ? "" : std::format("wanted \"{}\", got: {}", words, said);
    }
    return std::format("wanted \"{}\", got no error", words);
}

} // namespace tintype::test

#define VERIFY_REFUSED(expression, words)                                                                              \
    do {                                                                                                               \
        const std::string instead = tintype::test::unless_refused([&] { (void)(expression); }, words);                 \
        QVERIFY2(instead.empty(), instead.c_str());                                                                    \
    } while (false)
