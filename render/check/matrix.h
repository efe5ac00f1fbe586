#pragma once

#include <cstdint>
#include <vector>

namespace tintype::check {

struct Matrix {
    Matrix() = default;
    Matrix(std::int64_t height, std::int64_t width) : rows(height), cols(width), values(height * width) {}

    explicit operator bool() const { return rows > 0; }
    double& operator()(std::int64_t row, std::int64_t col) { return values[row * cols + col]; }
    const double& operator()(std::int64_t row, std::int64_t col) const { return values[row * cols + col]; }

    std::int64_t rows = 0;
    std::int64_t cols = 0;
    std::vector<double> values;
};

} // namespace tintype::check
