#pragma once

#include "render/canvas/resample.h"

namespace tintype {

/// The picture that is worked on: which part of it the model sees, and how the model's drawing goes back into it.
///
/// Without a mask or margins, the part is the middle of the picture in the drawing's proportions, and the drawing is
/// the result. With them, the result has the picture's own size and margins, and all else is left exactly as it was.
class Canvas {
public:
    /// Both must outlive it. Throws bad_input if there is nothing to repaint.
    Canvas(const Settings& settings, const GivenPictures& given);

    /// At its own size.
    Pixels part() const { return cropped(picture(), part_); }
    /// That part in so many cells, row by row: 1 where anything is to be repainted, else 0. Empty if all is.
    std::vector<float> repainted(int width, int height) const;
    /// What one of the ControlNets is to follow, at that size.
    Pixels control_picture(std::size_t index, int width, int height) const;

    Pixels finished(Pixels drawing) const;

private:
    const Pixels& picture() const { return extended_.rgb.empty() ? given_.image : extended_; }
    std::size_t place(int x, int y) const { return static_cast<std::size_t>(y) * picture().width + x; }
    void read_mask();
    void feather();
    Rect repainted_box() const;

    const Settings& settings_;
    const GivenPictures& given_;
    Pixels extended_;
    std::vector<std::uint8_t> shares_; ///< How much of each pixel is the drawing's, of 255.
    Rect part_;
};

} // namespace tintype
