#pragma once

#include "render/weights/checkpoint.h"

// VAEs of one shape need not have the same latents.

namespace tintype {

/// The first family whose published VAE this one is, or was tuned from. Empty if that is not known.
std::string_view lineage_of_vae(const Component& vae);

/// Whether a VAE of that lineage is known not to serve a model of the family, whose own VAE has `own_lineage`.
bool is_foreign_lineage(std::string_view lineage, std::string_view family, std::string_view own_lineage);

} // namespace tintype
