#pragma once

#include "tests/render/weights/fake_model.h"

namespace tintype::test {

inline const std::filesystem::path listings = source_dir / "../shared/listings/tensors";

/// The names, dtypes and shapes of a published file.
inline Rows listing(const std::string& name) {
    Rows rows;
    std::ifstream file(listings / (name + ".tsv"));
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with('#'))
            continue;
        const QStringList fields = QString::fromStdString(line).split('\t');
        rows.push_back({fields[0].toStdString(), {}, fields[1] == "?" ? "F16" : fields[1].toStdString()});
        for (const QString& extent : fields[2].split(',', Qt::SkipEmptyParts))
            rows.back().shape.push_back(extent.toLongLong());
    }
    return rows;
}

/// A listing of an excerpt, with copies of block 0 to make each stack as deep as the published one.
inline Rows completed(const std::string& name) {
    const std::map<std::string, std::map<std::string, int>> depths{
        {"zimage-turbo-single-file", {{"layers", 30}, {"noise_refiner", 2}, {"context_refiner", 2}}},
        {"flux2-klein-4b-fp8-scaled", {{"double_blocks", 5}, {"single_blocks", 20}}},
        {"flux2-klein-9b-bf16", {{"double_blocks", 8}, {"single_blocks", 24}}},
        {"flux1-dev-fp8-scaled", {{"double_blocks", 19}, {"single_blocks", 38}}},
        {"qwen3-4b-gguf", {{"blk", 36}}},
        {"t5xxl-fp16", {{"block", 24}}},
        {"t5xxl-fp8", {{"block", 24}}},
        {"t5xxl-fp8-scaled", {{"block", 24}}},
    };
    const Rows excerpt = listing(name);
    Rows rows = excerpt;
    if (!depths.contains(name))
        return rows;
    for (const auto& [stack, depth] : depths.at(name))
        for (const Row& row : excerpt)
            if (const std::size_t at = row.name.find(stack + ".0.");
                at != row.name.npos && row.name.find("relative_attention_bias") == row.name.npos)
                for (int block = 1; block < depth; ++block)
                    rows.emplace_back(row).name.replace(at + stack.size() + 1, 1, std::to_string(block));
    return rows;
}

} // namespace tintype::test
