#include "backends/vulkan/card.h"

#include <QTest>

using namespace tintype;
using namespace tintype::vulkan;

namespace {

constexpr std::uint64_t mebibyte = 1 << 20;

DriverAnswers answers_of(VkDriverId driver) {
    DriverAnswers answers;
    answers.driver.driverID = driver;
    answers.ids.deviceUUID[15] = 0xab;
    answers.ids.deviceLUID[0] = 0x0c;
    answers.ids.deviceLUIDValid = VK_TRUE;
    return answers;
}

class VulkanCardTest : public QObject {
    Q_OBJECT

private slots:
    void identityIsWhatTheDriverVouchesFor() {
        DriverAnswers answers = answers_of(VK_DRIVER_ID_MESA_RADV);
        answers.bus = {.pciDomain = 0, .pciBus = 0x2d, .pciDevice = 0, .pciFunction = 1};
        QCOMPARE(identity_of(answers).pci_address.view(), "0000:2d:00.1");
        QCOMPARE(identity_of(answers).luid.view(), "0c00000000000000");
        QCOMPARE(identity_of(answers).uuid.view(), "000000000000000000000000000000ab");
        answers.ids.deviceLUIDValid = VK_FALSE;
        answers.ids.deviceUUID[15] = 0;
        QVERIFY(identity_of(answers).luid.view().empty());
        QVERIFY(identity_of(answers).uuid.view().empty());
    }

    void moltenVkEntriesHaveNothingToBeMergedBy() {
        const CardIdentity identity = identity_of(answers_of(static_cast<VkDriverId>(14)));
        QVERIFY(identity.uuid.view().empty());
        QVERIFY(identity.luid.view().empty());
    }

    void nativeDriversComeFirst() {
        const auto rank = [](int id) { return rank_of(static_cast<VkDriverId>(id)); };
        QVERIFY(rank(3) < rank(2) && rank(2) < rank(1) && rank(1) < rank(23)); // RADV, AMDVLK, AMD's own, Dozen
        QVERIFY(rank(4) < rank(24) && rank(24) < rank(23));                    // NVIDIA's own, NVK, Dozen
    }

    void copiesGoToTheBestSecondQueue() {
        constexpr VkQueueFlags copies = VK_QUEUE_TRANSFER_BIT | VK_QUEUE_SPARSE_BINDING_BIT;
        constexpr VkQueueFlags compute = copies | VK_QUEUE_COMPUTE_BIT;
        constexpr VkQueueFlags general = compute | VK_QUEUE_GRAPHICS_BIT;
        constexpr VkQueueFlags video = copies | VK_QUEUE_VIDEO_DECODE_BIT_KHR;
        const auto place = [](const std::vector<VkQueueFamilyProperties>& families) {
            return transfer_place(families, compute_family(families).value());
        };
        QCOMPARE(place({{general, 16}, {video, 1}, {copies, 2}, {compute, 8}}), (QueuePlace{2, 0}));
        QCOMPARE(place({{general, 1}, {compute, 4}, {video, 1}, {VK_QUEUE_SPARSE_BINDING_BIT, 1}}), (QueuePlace{1, 1}));
        QCOMPARE(place({{general, 1}, {general, 1}}), (QueuePlace{1, 0}));
        QCOMPARE(place({{general, 1}, {video, 1}}), (QueuePlace{0, 0}));
    }

    void pinnedMemoryIsTheComputers() {
        constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
        constexpr VkMemoryPropertyFlags cached = mapped_memory | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
        const std::array<VkMemoryType, 5> types{{{0}, {local}, {mapped_memory}, {local | cached}, {cached}}};
        QCOMPARE(memory_type_for(MemoryKind::device, types, 0b11111), 1U);
        QCOMPARE(memory_type_for(MemoryKind::pinned, types, 0b11111), 4U);
        QCOMPARE(memory_type_for(MemoryKind::pinned, types, 0b01111), 2U);
        QCOMPARE(memory_type_for(MemoryKind::pinned, types, 0b01011), 3U);
        QVERIFY(!memory_type_for(MemoryKind::pinned, types, 0b00011));
    }

    void anApuKeepsBothFigures_data() {
        QTest::addColumn<std::uint64_t>("carve_out");
        QTest::addColumn<std::uint64_t>("reach");
        QTest::newRow("0.5 and 24") << 512 * mebibyte << 24576 * mebibyte;
        QTest::newRow("16 and 8") << 16384 * mebibyte << 8192 * mebibyte;
        QTest::newRow("8 and 30") << 8192 * mebibyte << 30720 * mebibyte;
    }

    void anApuKeepsBothFigures() {
        QFETCH(std::uint64_t, carve_out);
        QFETCH(std::uint64_t, reach);
        constexpr VkMemoryHeapFlags local = VK_MEMORY_HEAP_DEVICE_LOCAL_BIT;
        const std::uint64_t third = (carve_out + reach) / 3;
        const std::array<VkMemoryHeap, 2> invented{{{third, 0}, {carve_out + reach - third, local}}};
        const std::array<VkMemoryHeap, 3> truthful{{{carve_out, local}, {reach, 0}, {256 * mebibyte, local}}};
        for (const CardMemory memory : {memory_of(invented, true, carve_out), memory_of(truthful, true, {})}) {
            QCOMPARE(memory.own, carve_out);
            QCOMPARE(memory.shared, reach);
        }
        QCOMPARE(memory_of(truthful, false, {}).shared, 0U);
        QCOMPARE(memory_of(std::span(truthful).first(1), true, {}).shared, carve_out);
    }
};

} // namespace

QTEST_GUILESS_MAIN(VulkanCardTest)
#include "vulkan_card_test.moc"
