#include "app/pictures/saving.h"

#include "app/support/text.h"
#include "backends/platform/disk.h"

#include <QFile>
#include <QFileInfo>
#include <QUuid>

#include <cerrno>

namespace tintype {
namespace {

namespace fs = std::filesystem;

constexpr qsizetype max_name_bytes = 255;

bool out_of_room(const std::error_code& cause) {
#ifdef EDQUOT
    if (cause == std::error_condition(EDQUOT, std::generic_category()))
        return true;
#endif
    return cause == std::errc::no_space_on_device || cause == std::errc::file_too_large;
}

Error cannot_save(const fs::path& folder, const std::error_code& cause, Error::Kind kind) {
    const bool blocked = cause == std::errc::not_a_directory || cause == std::errc::file_exists;
    const std::string message = "Pictures cannot be saved in " + quoted_path(folder) + ": " +
                                (blocked ? "a file is in the place of a folder" : cause.message()) + '.';
    return out_of_room(cause) ? failure(message, "Make room on that disk, or choose another folder.")
                              : Error(kind, message, "Choose another folder.");
}

/// Writes the bytes to a hidden file in the folder, lends that to `use`, and removes it.
void with_staged_file(const fs::path& folder, const QByteArray& bytes, SaveLog* log,
                      const std::function<void(const fs::path&)>& use) {
    std::error_code error;
    if (fs::create_directories(folder, error); error)
        throw cannot_save(folder, error, Error::Kind::bad_input);
    const fs::path staged = folder / path_from_qt(".tintype-" + QUuid::createUuid().toString(QUuid::Id128));
    if (log)
        log->staging(staged);
    try {
        QFile file(path_to_qt(staged));
        if (!file.open(QIODevice::NewOnly))
            throw cannot_save(folder, disk::last_error(), Error::Kind::bad_input);
        // Qt loses the cause of a write that stops part of the way.
        if (file.write(bytes) != bytes.size() || !file.flush() || !disk::commit(file.handle()))
            throw cannot_save(folder, disk::last_error(), Error::Kind::failure);
        file.close();
        use(staged);
    } catch (const Error&) {
        if (log)
            log->abandoning();
        fs::remove(staged, error);
        throw;
    }
    fs::remove(staged, error);
}

/// Gives the staged bytes their name. Returns false if that is taken.
bool link_unless_taken(const fs::path& staged, const fs::path& target) {
    std::error_code error;
    fs::create_hard_link(staged, target, error);
    if (!error || error == std::errc::file_exists)
        return !error;

    // FAT and some network drives have no links. There the name is claimed first, then the claim is replaced.
    QFile claim(path_to_qt(target));
    if (!claim.open(QIODevice::NewOnly)) {
        if (claim.exists())
            return false;
        throw failure(quoted_path(target) + " cannot be created: " + claim.errorString().toStdString() + '.',
                      "Choose another name or folder.");
    }
    claim.close();
    if (fs::rename(staged, target, error); error) {
        claim.remove();
        throw cannot_save(target.parent_path(), error, Error::Kind::failure);
    }
    return true;
}

fs::path numbered_name(const fs::path& wanted, std::int64_t number) {
    const QString ending = (number == 1 ? "" : QString("-%1").arg(number)) + path_to_qt(wanted.extension());
    return wanted.parent_path() /
           path_from_qt(cut_to_bytes(path_to_qt(wanted.stem()), max_name_bytes - ending.size()) + ending);
}

/// A free number that follows a taken one. It bisects, since a pattern may give 100,000 pictures one name.
std::int64_t free_number(const fs::path& wanted, std::int64_t taken) {
    const auto is_taken = [&](std::int64_t number) {
        std::error_code ignored;
        return fs::exists(fs::symlink_status(numbered_name(wanted, number), ignored));
    };
    std::int64_t free = taken + 1;
    for (; is_taken(free); free *= 2)
        taken = free;
    while (free - taken > 1) {
        const std::int64_t middle = (taken + free) / 2;
        (is_taken(middle) ? taken : free) = middle;
    }
    return free;
}

Saved publish_staged(const fs::path& staged, const fs::path& wanted, SaveLog* log) {
    for (std::int64_t number = free_number(wanted, 0);; number = free_number(wanted, number)) {
        const fs::path path = numbered_name(wanted, number);
        if (log)
            log->publishing(path);
        if (!link_unless_taken(staged, path))
            continue;
        if (path == wanted)
            return {path, {}};
        return {path, quoted_path(wanted.filename()) + (number == 1 ? " is too long a name" : " already exists") +
                          ", so this picture is " + quoted_path(path.filename()) + '.'};
    }
}

} // namespace

Destination destination_file(const fs::path& file) {
    const QFileInfo info(path_to_qt(absolute_path(file))); // To Qt, ":x.png" is a resource.
    const std::optional format = format_of_extension(info.suffix());
    if (!format)
        throw bad_input("The name " + quoted_path(file) + " does not say which picture format to write.",
                        "End it in .png, .jpg or .webp, or in / for a folder.");
    return {path_from_qt(info.absolutePath()), *format, info.fileName()};
}

void prepare_folder(const fs::path& folder, SaveLog* log) {
    with_staged_file(folder, "?", log, [](const fs::path&) {});
}

Saved save_file(const QByteArray& bytes, const fs::path& wanted, SaveLog* log) {
    Saved saved;
    with_staged_file(wanted.parent_path(), bytes, log,
                     [&](const fs::path& staged) { saved = publish_staged(staged, wanted, log); });
    return saved;
}

Saved save_picture(const Picture& picture, const Destination& destination, SaveLog* log) {
    const QByteArray bytes = encode_picture(picture, destination.format);
    const auto save_as = [&](const QString& name) {
        return save_file(bytes, (destination.folder / path_from_qt(name)).make_preferred(), log);
    };
    if (!destination.file_name.isEmpty())
        return save_as(destination.file_name);
    const QString extension = QString('.') + describe(destination.format).extension;
    try {
        return save_as(name_from_pattern(destination.pattern, picture.record, QDateTime::currentDateTime()) +
                       extension);
    } catch (const Error& refusal) {
        const fs::path path = save_as(default_stem({.seed = picture.record.seed}) + extension).path;
        return {path, std::string(refusal.what()) + " So this picture is " + quoted_path(path) + '.'};
    }
}

void finish_save(const fs::path& staged, const fs::path& target, SaveLog& log) {
    std::error_code ignored;
    if (!fs::exists(staged, ignored))
        return;
    if (fs::file_size(target, ignored) == 0) // Our own claim, on a disk without links.
        fs::remove(target, ignored);
    if (!fs::equivalent(staged, target, ignored))
        publish_staged(staged, target, &log);
    fs::remove(staged, ignored);
}

} // namespace tintype
