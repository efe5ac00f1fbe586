#pragma once

#include "app/support/text.h"
#include "tests/app/support.h"
#include "tests/render/seeded_model.h"

namespace tintype::test {

/// A small Z-Image as three files: transformer, text_encoder and vae, each with .safetensors.
inline void write_small_flow(const QString& folder) {
    SmallModels(source_dir / "tests/reference/flows/zimage.json").write("zimage-turbo", path_from_qt(folder));
}

} // namespace tintype::test
