#pragma once

#include "render/weights/checkpoint.h"
#include "render/weights/text_encoder_type.h"

// The sizes at which a model's networks meet, from their tensors' shapes. Each is 0 where a tensor is missing.

namespace tintype {

/// Whether the family is a UNet that reads CLIP.
bool is_unet_family(std::string_view family);
/// Whether Tintype knows what the family's denoiser needs.
bool is_supported_family(std::string_view family);

int extent(const Component& network, std::string_view tensor, std::size_t axis);

/// Of a UNet, or of a VAE's decoder.
int latent_channels(const Component& network);
int needed_latent_channels(const Checkpoint& checkpoint);
/// "VAE", and where it is published apart from the model, whose: "VAE (FLUX.1's)".
std::string vae_label(std::string_view family);
bool is_tiny(const Component& vae);

int text_width(const Component& text_encoder);
/// The width of the text that a UNet attends to.
int context_width(const Component& unet);
/// The width of each of the sinusoids that tell SDXL's UNet of the picture's size.
int size_embedding_width(const Component& unet);

/// In the order of the checkpoint's text encoders.
std::vector<TextEncoderType> needed_text_encoders(const Checkpoint& checkpoint);
std::vector<TextEncoderType> missing_text_encoders(const Checkpoint& checkpoint);

} // namespace tintype
