#pragma once

#include <filesystem>

namespace tintype::test {

/// The root of the source tree. Only one small file is compiled with it, so checkouts share the rest through ccache.
std::filesystem::path checkout();

} // namespace tintype::test
