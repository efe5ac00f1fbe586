#include "render/worker/messages.h"

#include <nlohmann/json.hpp>

#include <cstring>

// A frame is its length as 32 bits, then the CBOR of [which alternative, its fields].

template <>
struct nlohmann::adl_serializer<tintype::Pixels> {
    static void to_json(json& to, const tintype::Pixels& pixels) {
        to = {pixels.width, pixels.height, json::binary(pixels.rgb)};
    }
    static void from_json(const json& from, tintype::Pixels& pixels) {
        pixels = {from.at(0), from.at(1), from.at(2).get_binary()};
        if (std::cmp_not_equal(pixels.rgb.size(), std::int64_t{3} * pixels.width * pixels.height))
            throw tintype::failure("A picture from the worker has the wrong size.");
    }
};

template <>
struct nlohmann::adl_serializer<std::vector<std::byte>> {
    static void to_json(json& to, const std::vector<std::byte>& bytes) {
        const auto* first = reinterpret_cast<const std::uint8_t*>(bytes.data());
        to = json::binary(std::vector(first, first + bytes.size()));
    }
    static void from_json(const json& from, std::vector<std::byte>& bytes) {
        const std::span stored = std::as_bytes(std::span(from.get_binary()));
        bytes.assign(stored.begin(), stored.end());
    }
};

template <>
struct nlohmann::adl_serializer<std::optional<tintype::Control::Thresholds>> {
    static void to_json(json& to, const std::optional<tintype::Control::Thresholds>& edges) {
        to = edges ? json{edges->low, edges->high} : json();
    }
    static void from_json(const json& from, std::optional<tintype::Control::Thresholds>& edges) {
        edges = from.is_null() ? std::nullopt : std::optional(tintype::Control::Thresholds{from.at(0), from.at(1)});
    }
};

namespace tintype {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Lora, file, weight, text_weight)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NamedEmbedding, name, file)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Control, file, picture, edges, mode, strength, start, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModelParts, vae, text_encoders, prediction, loras, embeddings, controls)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Margins, left, top, right, bottom)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Source, image, strength, mask, margins, feather, only_masked, background)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Hires, scale, strength, steps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GivenPictures, image, mask, controls, references)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LoraReport, file, applied, total)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Settings, model, prompt, negative, seed, steps, cfg, sampler, schedule, width,
                                   height, clip_skip, guidance_rescale, weighting, noise, step_seed_offset,
                                   variation_seed, variation_strength, parts, source, hires, upscaler, references, tile,
                                   dpi, faster)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceChoice, backend, device, memory_limit, avoided, gentle)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TierVerdict, name, fault, flops_per_second)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceEntry, id, key, card, backend, name, kind, driver, usable, reason,
                                   memory_bytes, shared_bytes, tiers, tier, flops_per_second)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Advice, problem, fix, command)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Hardware, name, target, pci_address, memory_mhz, bytes_per_second)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceOverview, chosen, devices, advice, hardware)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PictureForecast, fit, peak_bytes, reads_disk, seconds, first_seconds, step_seconds,
                                   decode_seconds)

namespace message {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Generate, settings, choice, previews, resume, preview_decoder, upcoming, pictures)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ListDevices, choice, test_again, model, known_only)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bench, name, choice, weights)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Foresee, settings, choice, published, weights, text_weights)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Progress, stage, step, steps, steps_per_second, backend, device_name, used_bytes,
                                   total_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Preview, pixels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Picture, pixels, backend, device_name, seconds, peak_bytes, loras)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Paused, snapshot, step)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckOps, choice)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Opening, device)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Notice, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Checking, tier, done, total)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OpReport::Tier, name, cases, failures)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OpReport, tiers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Benchmark, name, backend, device_name, milliseconds, peak_bytes,
                                   forecast_milliseconds, forecast_peak_bytes, compute_milliseconds, copy_milliseconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Failed, kind, message, fix)

namespace {

using Json = nlohmann::json;
using Length = std::uint32_t;

/// Room for the largest picture and its mask.
constexpr Length max_frame_bytes = Length{3} << 29;

template <class Message>
std::vector<std::byte> frame_of(const Message& message) {
    const auto fields = []<class T>(const T& alternative) {
        if constexpr (std::is_empty_v<T>)
            return Json();
        else
            return Json(alternative);
    };
    const std::vector<std::uint8_t> body = Json::to_cbor(Json::array({message.index(), std::visit(fields, message)}));
    const auto length = static_cast<Length>(body.size());
    std::vector<std::byte> bytes(sizeof length + body.size());
    std::memcpy(bytes.data(), &length, sizeof length);
    std::memcpy(bytes.data() + sizeof length, body.data(), body.size());
    return bytes;
}

Error damaged() {
    return failure("The messages between Tintype and its worker are garbled.", "Build or install Tintype again.");
}

template <class Message, std::size_t Index = 0>
Message alternative(std::size_t index, const Json& fields) {
    if constexpr (Index == std::variant_size_v<Message>) {
        throw damaged();
    } else {
        using T = std::variant_alternative_t<Index, Message>;
        if (index != Index)
            return alternative<Message, Index + 1>(index, fields);
        if constexpr (std::is_empty_v<T>)
            return T{};
        else
            return fields.get<T>();
    }
}

template <class Message>
std::optional<Message> take(std::vector<std::byte>& pending) {
    Length length = 0;
    if (pending.size() < sizeof length)
        return std::nullopt;
    std::memcpy(&length, pending.data(), sizeof length);
    if (length > max_frame_bytes)
        throw damaged();
    if (pending.size() < sizeof length + length)
        return std::nullopt;
    try {
        const auto* body = reinterpret_cast<const std::uint8_t*>(pending.data()) + sizeof length;
        const Json json = Json::from_cbor(body, body + length);
        pending.erase(pending.begin(), pending.begin() + static_cast<std::ptrdiff_t>(sizeof length + length));
        return alternative<Message>(json.at(0), json.at(1));
    } catch (const Json::exception&) {
        throw damaged();
    }
}

} // namespace

bool is_final(const Reply& reply) {
    return reply.index() >= Reply(Picture{}).index();
}

std::vector<std::byte> frame(const Request& request) {
    return frame_of(request);
}

std::vector<std::byte> frame(const Reply& reply) {
    return frame_of(reply);
}

void FrameReader::feed(std::span<const std::byte> bytes) {
    pending_.insert(pending_.end(), bytes.begin(), bytes.end());
}

std::optional<Request> FrameReader::next_request() {
    return take<Request>(pending_);
}

std::optional<Reply> FrameReader::next_reply() {
    return take<Reply>(pending_);
}

} // namespace message
} // namespace tintype
