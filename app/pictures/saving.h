#pragma once

#include "app/pictures/picture_file.h"

#include <filesystem>

namespace tintype {

struct Destination {
    std::filesystem::path folder;
    PictureFormat format = PictureFormat::png;
    QString file_name; ///< Empty to name each picture after its prompt and seed.
};

/// One file, in the format that its extension names. Throws bad_input if it names none.
Destination destination_file(const std::filesystem::path& file);

/// A few words of the prompt and the seed, without an extension: short, and safe on every file system.
QString default_stem(const PictureRecord& record);

/// Creates the folder if need be, and throws unless a file can be written there now.
void prepare_folder(const std::filesystem::path& folder);

struct Saved {
    std::filesystem::path path;
    std::string note; ///< Why the name is not the one asked for; else empty.
};

/// The file appears whole or not at all, and never replaces another: a taken name gets "-2", "-3" and so on.
Saved save_picture(const Picture& picture, const Destination& destination);

} // namespace tintype
