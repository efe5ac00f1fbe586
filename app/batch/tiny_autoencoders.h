#pragma once

#include "app/library/library.h"

// TAESD and TAESDXL have the same tensors, as have TAEF1 and TAESD3, and each gives false colours with the other's
// family. So they are told apart by their hashes, and else by their names.
namespace tintype {

/// The VAEs that can decode for the model, without the tiny autoencoders that are known to be another family's.
std::vector<const LibraryEntry*> fitting_vaes(const Library& library, const ModelInfo& model);

/// A tiny autoencoder that is known to be for the model's family; else empty.
std::filesystem::path preview_decoder_for(const Library& library, const ModelInfo& model);

} // namespace tintype
