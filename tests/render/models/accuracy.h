#pragma once

#include "backends/api/device.h"

#include <QTest>

#include <cmath>

// Holding a network to its reference on every device and tier.

namespace tintype::test {

inline std::vector<DeviceInfo> devices_of(const char* backend) {
    try {
        return Backend(backend).devices();
    } catch (const Error& error) {
        qInfo("%s", error.what());
        return {};
    }
}

/// A backend that has no usable device gets one row, without a name in its column.
inline void add_tier_rows() {
    QTest::addColumn<QString>("backend");
    QTest::addColumn<std::size_t>("index");
    QTest::addColumn<std::size_t>("tier");
    for (const char* backend : {"cpu", "vulkan", "cuda"}) {
        const std::vector<DeviceInfo> devices = devices_of(backend);
        if (std::ranges::none_of(devices, &DeviceInfo::tier_count))
            QTest::newRow(backend) << QString() << std::size_t{0} << std::size_t{0};
        for (std::size_t index = 0; index < devices.size(); ++index)
            for (std::size_t tier = 0; tier < devices[index].tier_count; ++tier)
                QTest::addRow("%s %zu %s", backend, index,
                              std::string(devices[index].tiers.at(tier).name.view()).c_str())
                    << backend << index << tier;
    }
}

inline std::vector<float> floats_of(DType dtype, std::span<const std::byte> bytes) {
    std::vector<float> values(bytes.size() / size_of(dtype) * block_of(dtype));
    decode(dtype, bytes.data(), values);
    return values;
}

/// The largest relative error of any result, as networks_test measures it. Those expected lie end to end.
inline double worst_error(const std::vector<std::vector<float>>& results, const std::vector<float>& expected) {
    double worst = 0;
    std::size_t at = 0;
    for (const std::vector<float>& values : results) {
        double error = 0, size = 0;
        for (const float value : values) {
            error += std::pow(value - expected.at(at), 2);
            size += std::pow(expected[at++], 2);
        }
        worst = std::isfinite(error) ? std::max(worst, std::sqrt(error / size)) : INFINITY;
    }
    return at == expected.size() ? worst : INFINITY;
}

// The limits of docs/models.md.

inline double error_limit(DType activations) {
    return activations == DType::f32 ? 1e-4 : activations == DType::f16 ? 0.01 : 0.02;
}

inline double least_decibels(DType activations) {
    return activations == DType::bf16 ? 35 : 40;
}

} // namespace tintype::test

/// Opens the device of such a row as `name`, or skips the test.
#define FETCH_DEVICE(name)                                                                                             \
    QFETCH(QString, backend);                                                                                          \
    QFETCH(std::size_t, index);                                                                                        \
    QFETCH(std::size_t, tier);                                                                                         \
    if (backend.isEmpty())                                                                                             \
        QSKIP("This backend has no usable device.");                                                                   \
    tintype::Device name(tintype::Backend(backend.toStdString()), index, tier)
