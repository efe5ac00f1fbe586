// What the two ends of a Winograd convolution share. Their arguments are a product's, whose rows count squares of 2x2
// output pixels. A part's 16 planes lie one after another, each with a row for every square.
#include "common.glsl"
#include "product_epilogue.glsl"

layout(local_size_x = light_threads) in;

struct Square {
    ivec2 corner;     // The line and the column of its first pixel.
    uint first_pixel; // Of its sample.
};

Square square_at(uint index) {
    const uvec2 count = (uvec2(p.out_height, p.out_width) + 1) / 2;
    const uint line = index / count.y;
    return Square(2 * ivec2(line % count.x, index % count.y), line / count.x * p.out_height * p.out_width);
}

bool is_inside(Square square, ivec2 step) {
    return all(lessThan(uvec2(square.corner + step), uvec2(p.out_height, p.out_width)));
}

uint pixel_of(Square square, ivec2 step) {
    return square.first_pixel + (square.corner.x + step.x) * p.out_width + square.corner.y + step.y;
}

uint plane_row(uint plane, uint square_index) {
    return plane * (p.end_row - p.first_row) + square_index - p.first_row;
}
