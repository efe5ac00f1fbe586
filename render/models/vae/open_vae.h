#pragma once

#include "render/models/vae/decoder.h"
#include "render/models/vae/encoder.h"

namespace tintype::vae {

/// The decoder of a VAE or of a tiny autoencoder, for the latents of a family.
std::unique_ptr<Decoder> open_decoder(nn::StoredSource& source, std::string_view family);
/// The encoder that goes with a model's decoder. Throws bad_input if its VAE has none.
std::unique_ptr<Encoder> open_encoder(const std::filesystem::path& model, const ModelParts& parts);

/// A VAE's decoder at its published size, with whatever weights the source makes up.
std::unique_ptr<Decoder> published_decoder(nn::Source& source, int latent_channels);

/// That of a file or folder that holds a tiny autoencoder. Throws bad_input for any other.
std::unique_ptr<Decoder> open_tiny_decoder(const std::filesystem::path& path);

} // namespace tintype::vae
