#include "render/models/flow/sources.h"

#include "backends/platform/utf8_path.h"
#include "render/models/vae/open_vae.h"

#include <format>

namespace tintype::flow {
namespace {

std::string part_title(std::string_view noun, const std::filesystem::path& path) {
    return std::format("the {} of {}", noun, to_utf8(path));
}

} // namespace

Sources::Sources(const Checkpoint& checkpoint, const ModelParts& parts)
    : checkpoint_(checkpoint), applied_(apply_loras(checkpoint, parts.loras)), schedule_{{}, checkpoint.scheduler},
      text_encoder_(checkpoint.text_encoder, part_title("text encoder", checkpoint.path), &applied_.patches),
      text_encoder_2_(checkpoint.text_encoder_2, part_title("second text encoder", checkpoint.path), &applied_.patches),
      transformer_(checkpoint.denoiser, part_title("transformer", checkpoint.path), &applied_.patches),
      vae_(checkpoint.vae, part_title("VAE", parts.vae.empty() ? checkpoint.path : parts.vae)),
      scheduler_(schedule_, part_title("scheduler", checkpoint.path)) {}

Shift Sources::shift(double fixed, bool by_size) const {
    constexpr double max_shift = 100, max_log_shift = 4;
    if (!scheduler_.flag("use_dynamic_shifting", by_size)) {
        fixed = scheduler_.number("shift", fixed);
        if (fixed > max_shift || fixed < 1 / max_shift)
            scheduler_.unsupported(std::format("its shift is {}", fixed));
        return [fixed](int /*tokens*/, int /*steps*/) { return fixed; };
    }
    const ShiftBySize usual;
    const ShiftBySize line{scheduler_.number("base_image_seq_len", usual.fewest),
                           scheduler_.number("max_image_seq_len", usual.most),
                           scheduler_.number("base_shift", usual.low), scheduler_.number("max_shift", usual.high)};
    if (line.most < 2 * line.fewest || line.high < line.low || line.high > max_log_shift)
        scheduler_.unsupported("its shift does not rise gently with the picture's size");
    return line;
}

std::unique_ptr<Model> Sources::model(FlowModel::Parts parts) {
    transformer_.require_all_used();
    parts.decoder = vae::open_decoder(vae_, checkpoint_.family);
    parts.loras = applied_.reports;
    return std::make_unique<FlowModel>(std::move(parts), to_utf8(checkpoint_.path));
}

} // namespace tintype::flow
