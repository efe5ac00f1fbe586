#include "backends/vulkan/tiles.h"

#include <QTest>

using namespace tintype::vulkan;

/// Cards that no test can run on, as their drivers describe them.
class VulkanTilesTest : public QObject {
    Q_OBJECT

private slots:
    static void initTestCase_data() {
        QTest::addColumn<TileLimits>("limits");
        const auto add = [](const char* name, MatrixShape matrix, std::uint32_t kibibytes) {
            QTest::newRow(name) << TileLimits{Arithmetic::matrix, matrix, 1024, kibibytes << 10, 8};
        };
        add("GeForce", {16, 16, 16, 32, 8}, 48);
        add("Radeon on Linux", {16, 16, 16, 64, 16}, 64);
        add("Radeon on Windows", {16, 16, 16, 64, 16}, 32);
        add("Radeon on Windows, in waves of 32", {16, 16, 16, 32, 16}, 32);
        add("Arc A", {8, 8, 16, 32, 8}, 64);
        add("Arc B", {8, 16, 16, 32, 16}, 48);
    }

    static void theUsualHeadsStayOnTheMatrixUnits() {
        QFETCH_GLOBAL(const TileLimits, limits);
        for (const std::uint32_t head_size : {40U, 64U, 80U, 128U, 160U})
            for (const std::uint32_t keys : {77U, 4096U})
                for (const bool sums_are_operands : {false, true})
                    QCOMPARE(attention_tile(limits, {head_size, keys, false}, sums_are_operands).kernel.shader,
                             Shader::attention_matrix);
    }

    // Sixteen of its keys and values alone fill 32 KiB.
    static void theDecodersHeadDoesIfSharedMemoryAllows() {
        QFETCH_GLOBAL(const TileLimits, limits);
        QCOMPARE(attention_tile(limits, {512, 4096, false}, false).kernel.shader,
                 limits.shared_bytes > 32 << 10 ? Shader::attention_matrix : Shader::attention_lanes);
    }

    static void aWideTileDividesTheUNetsChannels() {
        QFETCH_GLOBAL(const TileLimits, limits);
        QVERIFY(std::ranges::any_of(product_tiles(limits, {}),
                                    [](const ProductTile& tile) { return tile.cols == 160 || tile.cols == 320; }));
    }
};

QTEST_GUILESS_MAIN(VulkanTilesTest)
#include "vulkan_tiles_test.moc"
