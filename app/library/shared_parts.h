#pragma once

#include "app/library/library.h"

// A transformer is published apart from its text encoders and its VAE, which many models share and nobody retrains.
// So the library gives it those without being asked. UNets come whole, and what one lacks is the user's choice.

namespace tintype {

/// Whether the file is, or holds, such a text encoder.
bool holds(const ModelInfo& file, const TextEncoderType& type);

/// Whether other models can use the parts that this one holds.
bool lends_parts(const ModelInfo& file);

/// Whether a transformer whose latents have so many channels would be given the VAE that the entry is, or holds.
bool holds_vae(const LibraryEntry& entry, int latent_channels);

/// Sets the model's parts to those that the user chose, and for the rest to the best among the entries.
void share_parts(LibraryEntry& model, std::span<const LibraryEntry> entries);

} // namespace tintype
