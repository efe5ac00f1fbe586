#pragma once

#include "backends/platform/error.h"

#include <filesystem>
#include <string>

namespace tintype {

/// A library loaded at run time. It is never unloaded: drivers and OpenMP leave threads running in theirs.
class SharedLibrary {
public:
    /// A bare file name is searched for as the system does, but on Windows in System32 alone. There, what a library
    /// needs may also lie beside it. Throws with the loader's own reason.
    explicit SharedLibrary(const std::filesystem::path& path);

    /// Its file, with links resolved, found by a function that it has.
    std::filesystem::path file_with(const char* name) const;
    bool has(const char* name) const { return find(name) != nullptr; }

    /// Throws if the library lacks the function.
    template <class Function>
    void bind(Function*& function, const char* name) const {
        function = reinterpret_cast<Function*>(find(name));
        if (function == nullptr)
            throw failure(name_ + " is too old: it lacks " + name + '.');
    }

private:
    void* find(const char* name) const;

    std::string name_;
    void* handle_;
};

} // namespace tintype
