#include "render/weights/shards.h"

#include "backends/platform/utf8_path.h"
#include "render/weights/foreign_file.h"
#include "render/weights/formats/formats.h"
#include "render/weights/json_file.h"

#include <algorithm>
#include <format>
#include <set>

namespace tintype {
namespace {

Shards shard_named(const std::filesystem::path& file) {
    constexpr std::string_view numbering = "-#####-of-#####";
    Shards shards{to_utf8(file.filename()), 1, {file}};
    std::string pattern = shards.name;
    std::ranges::replace(pattern, '#', '_');
    std::ranges::replace_if(pattern, [](char c) { return c >= '0' && c <= '9'; }, '#');
    if (const std::size_t at = pattern.rfind(numbering); at != pattern.npos) {
        const std::size_t digits = at + numbering.rfind('-') + 1;
        const std::size_t end = std::min({pattern.find_first_not_of('#', digits), pattern.size(), digits + 6});
        shards.count = std::stoul(shards.name.substr(digits, end - digits));
        shards.name.erase(at, end - at);
    }
    return shards;
}

Shards shards_in_index(const std::filesystem::path& index) {
    const nlohmann::json places = read_config(index).value("weight_map", nlohmann::json());
    if (!places.is_object() || places.empty() || !std::ranges::all_of(places, &nlohmann::json::is_string))
        throw damaged(index, "it has no weight_map that names the shards");
    std::set<std::filesystem::path> names;
    for (const nlohmann::json& name : places) // Never a file of another folder.
        names.insert(path_from_utf8(name.get<std::string>()).filename());
    Shards shards{to_utf8(index.filename()), names.size()};
    for (const std::filesystem::path& name : names)
        shards.files.push_back(index.parent_path() / name);
    return shards;
}

} // namespace

std::vector<Shards> list_shards(const std::filesystem::path& folder) {
    std::set<std::filesystem::path> names;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder.empty() ? "." : folder, error), end; !error && entry != end;
         entry.increment(error))
        names.insert(entry->path().filename());
    if (error)
        throw bad_input(std::format("Cannot read {}: {}.", to_utf8(folder), error.message()),
                        "Check the folder's permissions.");
    std::vector<Shards> groups;
    for (const std::filesystem::path& name : names) {
        Shards shard = shard_named(folder / name);
        const auto group = std::ranges::find_if(
            groups, [&](const Shards& known) { return known.count == shard.count && known.name == shard.name; });
        if (group == groups.end())
            groups.push_back(std::move(shard));
        else
            group->files.push_back(folder / name);
    }
    return groups;
}

Shards shards_of(const std::filesystem::path& file) {
    Shards alone = shard_named(file);
    if (std::error_code ignored; !std::filesystem::exists(file, ignored))
        return {alone.name, 1, {file}};
    if (file.extension() == ".json" && alone.name.find(".index.") != std::string::npos)
        return shards_in_index(file);
    if (alone.count > 1)
        for (const Shards& group : list_shards(file.parent_path()))
            if (group.count == alone.count && group.name == alone.name)
                return group;
    return alone;
}

ModelFiles read_shards(const Shards& shards) {
    if (shards.files.size() < shards.count)
        throw bad_input(std::format("{} has only {} of the {} shards of {}.",
                                    to_utf8(absolute_path(shards.files.front()).parent_path()), shards.files.size(),
                                    shards.count, shards.name),
                        "Download the missing ones.");
    ModelFiles whole{shards.files.front()};
    for (const std::filesystem::path& file : shards.files) {
        ModelFiles shard = read_model_file(file);
        whole.tensors.merge(shard.tensors);
        whole.metadata.merge(shard.metadata);
    }
    return whole;
}

} // namespace tintype
