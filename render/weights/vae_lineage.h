#pragma once

#include "render/weights/checkpoint.h"
#include "render/weights/layout.h"

namespace tintype {

/// The family for which a VAE was made, if that is known, and is not one whose latents the checkpoint has. VAEs of
/// one shape need not speak one language.
const Layout* foreign_lineage(const Component& vae, const Checkpoint& checkpoint);

} // namespace tintype
