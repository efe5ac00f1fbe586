#include "app/pictures/codec.h"

#include "backends/platform/error.h"
#include "backends/platform/utf8_path.h"

#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imageio.h>

namespace tintype {
namespace {

constexpr int channels = 3;
constexpr std::uint64_t max_pixels = 200'000'000;

} // namespace

std::vector<unsigned char> encode_pixels(const Pixels& pixels, const std::string& extension, const ForPrint& print) {
    OIIO::ImageSpec spec(pixels.width, pixels.height, channels, OIIO::TypeDesc::UINT8);
    if (extension != "png") {
        spec.attribute("compression", extension == "webp" ? "webp:95" : "jpeg:95");
        spec.attribute("jpeg:subsampling", "4:4:4");
    }
    if (print.dpi > 0) {
        spec.attribute("XResolution", static_cast<float>(print.dpi));
        spec.attribute("YResolution", static_cast<float>(print.dpi));
        spec.attribute("ResolutionUnit", extension == "png" ? "inch" : "in");
        spec.attribute("ICCProfile", {OIIO::TypeDesc::UINT8, static_cast<int>(print.profile.size())},
                       print.profile.data());
    }

    std::vector<unsigned char> bytes;
    OIIO::Filesystem::IOVecOutput memory(bytes);
    const std::string name = "picture." + extension;
    const auto output = OIIO::ImageOutput::create(name, &memory);
    if (!output || !output->open(name, spec) || !output->write_image(OIIO::TypeDesc::UINT8, pixels.rgb.data()) ||
        !output->close())
        throw failure("The picture could not be encoded: " + (output ? output->geterror() : OIIO::geterror()));
    return bytes;
}

Alpha decode_alpha(std::span<const char> file, const std::string& extension, int rows) {
    OIIO::Filesystem::IOMemReader memory(file.data(), file.size());
    const auto input = OIIO::ImageInput::create(extension);
    OIIO::ImageSpec spec;
    const auto unreadable = [&] {
        return bad_input("its pixels are damaged or too many: " + (input ? input->geterror() : OIIO::geterror()));
    };
    if (!input || !input->set_ioproxy(&memory) || !input->open("picture." + extension, spec) ||
        spec.image_pixels() > max_pixels)
        throw unreadable();
    if (spec.nchannels != channels + 1)
        return {};

    Alpha alpha{spec.width, std::min(spec.height, rows)};
    alpha.values.resize(std::size_t(alpha.width) * alpha.height);
    if (!input->read_scanlines(0, 0, spec.y, spec.y + alpha.height, 0, channels, channels + 1, OIIO::TypeDesc::UINT8,
                               alpha.values.data()))
        throw unreadable();
    return alpha;
}

StoredPixels decode_pixels(const std::filesystem::path& file, const std::string& extension, StoredPixels::Reach reach) {
    const auto input = OIIO::ImageInput::create(extension);
    const auto damaged = [&] {
        const std::string why = input ? input->geterror() : OIIO::geterror();
        return bad_input("The picture \"" + to_utf8(file) + "\" cannot be read: " + why.substr(0, why.find('\n')),
                         "Save it again from the program that made it.");
    };
    OIIO::ImageSpec spec, wishes;
    wishes.attribute("oiio:UnassociatedAlpha", 1);
    if (!input || !input->open(to_utf8(file), spec, wishes))
        throw damaged();
    if (spec.image_pixels() > max_pixels || spec.image_pixels() == 0 || spec.depth != 1)
        throw bad_input("The picture \"" + to_utf8(file) + "\" has " + std::to_string(spec.width) + 'x' +
                            std::to_string(spec.height) + " pixels, and the limit is 200 megapixels.",
                        "Make it smaller in another program.");
    const int orientation = spec.get_int_attribute("Orientation", 1);
    StoredPixels stored{spec.width, spec.height, orientation >= 1 && orientation <= 8 ? orientation : 1};
    if (reach == StoredPixels::Reach::header)
        return stored;

    if (const OIIO::ParamValue* profile = spec.find_attribute("ICCProfile"))
        stored.profile.assign(static_cast<const char*>(profile->data()), profile->type().size());
    const bool grey = spec.nchannels < channels, transparent = spec.nchannels == 2 || spec.alpha_channel == channels;
    stored.rgba.assign(spec.image_pixels() * (channels + 1), 255);
    std::uint8_t* const first = stored.rgba.data();
    if (!input->read_image(0, 0, 0, (grey ? 1 : channels) + transparent, OIIO::TypeDesc::UINT8, first, channels + 1))
        throw damaged();
    for (std::uint8_t *pixel = first, *end = first + stored.rgba.size(); grey && pixel < end; pixel += channels + 1) {
        pixel[3] = pixel[1];
        pixel[1] = pixel[2] = pixel[0];
    }
    return stored;
}

} // namespace tintype
