#include "render/pipeline/snapshot.h"

#include <bit>

namespace tintype {
namespace {

using Bytes = std::vector<std::byte>;

constexpr std::uint32_t snapshot_mark = 0x4E535454; // "TTSN"
constexpr std::uint32_t snapshot_version = 1;
constexpr int pass_shift = 16; ///< The pass shares a word with the step.
constexpr std::size_t header_bytes = 28, checksum_bytes = 8;

/// Least significant byte first.
template <std::unsigned_integral Word>
void put(Bytes& bytes, Word word) {
    for (std::size_t i = 0; i < sizeof word; ++i)
        bytes.push_back(static_cast<std::byte>(word >> 8 * i));
}

template <std::unsigned_integral Word>
Word take(std::span<const std::byte>& bytes) {
    Word word = 0;
    for (std::size_t i = 0; i < sizeof word; ++i)
        word |= std::to_integer<Word>(bytes[i]) << 8 * i;
    bytes = bytes.subspan(sizeof word);
    return word;
}

std::uint64_t fnv1a(std::span<const std::byte> bytes) {
    std::uint64_t hash = 0xCBF29CE484222325;
    for (const std::byte byte : bytes)
        hash = (hash ^ std::to_integer<std::uint64_t>(byte)) * 0x100000001B3;
    return hash;
}

std::uint64_t fingerprint(const Settings& settings, std::string_view model_stamp) {
    // A new setting stops this from compiling. Add it only where it is not at its default, so that old snapshots fit.
    // Those from the parts on are in the stamp.
    const auto& [model, prompt, negative, seed, steps, cfg, sampler, schedule, width, height, clip_skip, rescale,
                 weighting, noise, step_seed_offset, variation_seed, variation_strength, parts, source, hires, upscaler,
                 references, tile, dpi, faster] = settings;
    Bytes bytes;
    for (const std::string_view text :
         std::initializer_list<std::string_view>{model_stamp, prompt, negative, sampler, schedule, weighting, noise}) {
        put<std::uint64_t>(bytes, text.size());
        for (const char letter : text)
            bytes.push_back(static_cast<std::byte>(letter));
    }
    for (const std::uint64_t number : {seed, step_seed_offset, variation_seed})
        put(bytes, number);
    for (const int number : {steps, width, height, clip_skip})
        put(bytes, static_cast<std::uint64_t>(number));
    for (const double number : {cfg, rescale, variation_strength})
        put(bytes, std::bit_cast<std::uint64_t>(number));
    return fnv1a(bytes);
}

} // namespace

Bytes to_snapshot(const SamplerState& state, const Settings& settings, std::string_view model_stamp) {
    Bytes bytes;
    if (state.step == 0 && state.pass == 0)
        return bytes;
    put(bytes, snapshot_mark);
    put(bytes, snapshot_version);
    put(bytes, fingerprint(settings, model_stamp));
    for (const std::size_t count : {state.step | state.pass << pass_shift, state.history.size(), state.x.size()})
        put(bytes, static_cast<std::uint32_t>(count));
    const auto put_latent = [&](const Latent& latent) {
        for (const float value : latent)
            put(bytes, std::bit_cast<std::uint32_t>(value));
    };
    put_latent(state.x);
    for (const Latent& latent : state.history)
        put_latent(latent);
    put(bytes, fnv1a(bytes));
    return bytes;
}

SamplerState from_snapshot(std::span<const std::byte> bytes, const Settings& settings, std::string_view model_stamp) {
    if (bytes.size() < header_bytes + checksum_bytes)
        return {};
    std::span checksum = bytes.last(checksum_bytes);
    bytes = bytes.first(bytes.size() - checksum_bytes);
    if (take<std::uint64_t>(checksum) != fnv1a(bytes) || take<std::uint32_t>(bytes) != snapshot_mark ||
        take<std::uint32_t>(bytes) != snapshot_version ||
        take<std::uint64_t>(bytes) != fingerprint(settings, model_stamp))
        return {};

    const std::size_t step = take<std::uint32_t>(bytes);
    const std::uint64_t kept = take<std::uint32_t>(bytes);
    const std::size_t size = take<std::uint32_t>(bytes);
    if (size == 0 || (1 + kept) * size != bytes.size() / sizeof(float))
        return {};
    const auto take_latent = [&] {
        Latent latent(size);
        for (float& value : latent)
            value = std::bit_cast<float>(take<std::uint32_t>(bytes));
        return latent;
    };
    SamplerState state{step % (1U << pass_shift), take_latent(), {}, step >> pass_shift};
    while (state.history.size() < kept)
        state.history.push_back(take_latent());
    return state;
}

} // namespace tintype
