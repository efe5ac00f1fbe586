#include "render/text/vocabulary_files.h"

#include "backends/platform/error.h"
#include "backends/platform/mapped_file.h"
#include "backends/platform/utf8_path.h"

#include <nlohmann/json.hpp>

#include <format>

namespace tintype {
namespace {

constexpr std::size_t max_file_bytes = 64 << 20;
constexpr std::size_t unmerged_tokens = 2 * 256 + 2; // Each byte inside and at the end of a word; start and end.

Error damaged(const std::filesystem::path& file, std::string_view reason) {
    return bad_input(std::format("The vocabulary file {} is damaged: {}.", to_utf8(file), reason),
                     "Download the model again.");
}

std::string_view text_of(const MappedFile& mapped, const std::filesystem::path& file) {
    if (mapped.bytes().size() > max_file_bytes)
        throw damaged(file, std::format("it is over {} MiB", max_file_bytes >> 20));
    return {reinterpret_cast<const char*>(mapped.bytes().data()), mapped.bytes().size()};
}

/// Accepts one flat object of ids and nothing else, without building a JSON tree of 49,408 nodes first.
class IdReader final : public nlohmann::json::json_sax_t {
public:
    explicit IdReader(std::unordered_map<std::string, std::int32_t>& ids) : ids_(ids) {}

    bool start_object(std::size_t) override { return !std::exchange(opened_, true); }
    bool end_object() override { return true; }
    bool key(std::string& token) override {
        token_ = token;
        return true;
    }
    bool number_unsigned(std::uint64_t id) override {
        return opened_ && id <= INT32_MAX && ids_.emplace(std::move(token_), static_cast<std::int32_t>(id)).second;
    }

    bool null() override { return false; }
    bool boolean(bool) override { return false; }
    bool number_integer(std::int64_t) override { return false; }
    bool number_float(double, const std::string&) override { return false; }
    bool string(std::string&) override { return false; }
    bool binary(binary_t&) override { return false; }
    bool start_array(std::size_t) override { return false; }
    bool end_array() override { return false; }
    bool parse_error(std::size_t, const std::string&, const nlohmann::json::exception&) override { return false; }

private:
    std::unordered_map<std::string, std::int32_t>& ids_;
    std::string token_;
    bool opened_ = false;
};

} // namespace

TokenIds::TokenIds(const std::filesystem::path& file) : file_(file) {
    const MappedFile mapped(file);
    ids_.reserve(1 << 16);
    IdReader reader(ids_);
    if (!nlohmann::json::sax_parse(text_of(mapped, file), &reader))
        throw damaged(file, "it is not a JSON object of tokens and their ids");
}

std::int32_t TokenIds::find(const std::string& token) const {
    const auto found = ids_.find(token);
    return found == ids_.end() ? -1 : found->second;
}

std::int32_t TokenIds::at(const std::string& token) const {
    const std::int32_t id = find(token);
    if (id < 0)
        throw damaged(file_, std::format("it lacks the token \"{}\"", token));
    return id;
}

std::vector<MergeRule> read_merges(const std::filesystem::path& file, const TokenIds& ids) {
    const MappedFile mapped(file);
    std::string_view text = text_of(mapped, file);
    std::vector<MergeRule> rules;
    for (int number = 1; !text.empty(); ++number) {
        std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        line = line.substr(0, line.find('\r'));
        if (line.empty() || (number == 1 && line.find("#version") != line.npos))
            continue;
        const std::size_t space = line.find(' ');
        const std::string left(line.substr(0, space)), right(space == line.npos ? "" : line.substr(space + 1));
        const MergeRule rule{ids.find(left), ids.find(right), ids.find(left + right)};
        if (rule.left < 0 || rule.right < 0 || rule.merged < 0)
            throw damaged(file, std::format("line {} is not a pair of tokens from vocab.json", number));
        rules.push_back(rule);
    }
    // A file cut off at a line's end would otherwise give wrong tokens without a word. Some tokens may be added ones.
    constexpr std::size_t max_added_tokens = 1024;
    if (rules.size() + unmerged_tokens + max_added_tokens < ids.size())
        throw damaged(file, std::format("it has only {} merges for {} tokens", rules.size(), ids.size()));
    return rules;
}

} // namespace tintype
