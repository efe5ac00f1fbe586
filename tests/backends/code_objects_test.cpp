#include "backends/gpu/driver.h"
#include "backends/hip/code_objects.h"
#include "backends/hip/tiles.h"
#include "backends/platform/amd_families.h"

#include <QProcess>
#include <QTest>
#include <nlohmann/json.hpp>

#include <elf.h>
#include <format>
#include <map>
#include <set>

using namespace tintype;
using namespace tintype::gpu;
using hip::Multiplier;
using nlohmann::json;

namespace {

constexpr int lds_limit = 64 << 10;

/// How the host launches a kernel.
struct Expected {
    int threads;
    int argument_bytes;
    int dynamic_lds_bytes;
};

std::map<std::string, Expected> expected_kernels(int wave_size, DType activations) {
    std::map<std::string, Expected> kernels{{"add_partial_sums", {light_threads, sizeof(ProductArguments)}},
                                            {"fold_filter", {light_threads, sizeof(FilterArguments)}},
                                            {"group_statistics", {group_threads, sizeof(GroupArguments)}},
                                            {"group_norm", {group_threads, sizeof(GroupArguments)}},
                                            {"row_norm", {light_threads, sizeof(RowNormArguments)}},
                                            {"long_row_norm", {long_row_threads, sizeof(RowNormArguments)}},
                                            {"rope", {light_threads, sizeof(RopeArguments)}},
                                            {"pointwise", {light_threads, sizeof(PointwiseArguments)}},
                                            {"prepare_values", {light_threads, sizeof(PrepareArguments)}},
                                            {"prepare_vectors", {light_threads, sizeof(PrepareArguments)}}};
    if (activations == DType::f16)
        kernels.insert({{"winograd_filter", {light_threads, sizeof(FilterArguments)}},
                        {"winograd_spread", {light_threads, sizeof(WinogradArguments)}},
                        {"winograd_gather", {light_threads, sizeof(WinogradArguments)}},
                        {"expand_part", {light_threads, sizeof(ExpandArguments)}},
                        {"patch_values", {light_threads, sizeof(PatchArguments)}},
                        {"patch_tiles", {light_threads, sizeof(PatchArguments)}},
                        {"rescale_part", {light_threads, sizeof(RescaleArguments)}}});
    using Tiles = Driver::Tiles;
    const Tiles tiles = TINTYPE_TILES_FOR(activations);
    for (const ProductTile& t : tiles.products)
        kernels[std::format("product_{}_{}_{}_{}", t.rows, t.cols, t.depth, t.row_warps)] = {
            t.row_warps * t.col_warps * wave_size, sizeof(ProductArguments), t.shared_bytes(false, 9)};
    for (const AttentionTile& t : tiles.attentions)
        kernels[std::format("attention_{}_{}_{}_{}_{}_{:d}", t.slice_width, t.slices, t.warp_rows, t.keys, t.steps,
                            t.biased)] = {t.row_warps * t.slices * wave_size, sizeof(AttentionArguments),
                                          t.shared_bytes()};
    return kernels;
}

/// The instruction in which a kernel multiplies, with its first operand's width in registers if it is a matrix.
std::string expected_instruction(Multiplier multiplier, DType activations, std::string_view kernel) {
    const bool is_product = kernel.starts_with("product");
    const bool wide = activations == DType::bf16;
    if (!is_product && !kernel.starts_with("attention"))
        return {};
    switch (multiplier) {
    case Multiplier::packed:
        return is_product && !wide ? "v_pk_fma_f16" : "";
    case Multiplier::dot2:
        return wide ? "" : "v_dot2_f32_f16";
    default:
        return std::format("v_wmma_f32_16x16x16_{}/{}", wide ? "bf16" : "f16",
                           multiplier == Multiplier::wmma11 ? 8 : 4);
    }
}

/// By kernel, in the form of expected_instruction.
std::map<std::string, std::set<std::string>> multiplying_instructions(const QByteArray& listing) {
    static const QRegularExpression pattern(
        R"(^\w+ <(\w+)>:|^\t(v_(?:pk_fma|dot)\w+)|^\t(v_wmma\w+) \S+ v\[(\d+):(\d+)\])",
        QRegularExpression::MultilineOption);
    std::map<std::string, std::set<std::string>> found;
    std::string kernel;
    // RDNA has shorter encodings of dot2, which add into their result.
    const QString text = QString::fromLatin1(listing).replace("v_dual_dot2acc", "v_dot2").replace("v_dot2c", "v_dot2");
    for (const QRegularExpressionMatch& match : pattern.globalMatch(text)) {
        if (match.hasCaptured(1))
            kernel = match.captured(1).toStdString();
        else if (match.hasCaptured(2))
            found[kernel].insert(match.captured(2).toStdString());
        else
            found[kernel].insert(std::format("{}/{}", match.captured(3).toStdString(),
                                             match.captured(5).toInt() - match.captured(4).toInt() + 1));
    }
    return found;
}

template <class T>
T read_at(const std::string& image, std::size_t offset) {
    T value{};
    image.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
    return value;
}

json metadata_of(const std::string& image) {
    const auto header = read_at<Elf64_Ehdr>(image, 0);
    for (std::size_t i = 0; i < header.e_phnum; ++i) {
        const auto segment = read_at<Elf64_Phdr>(image, header.e_phoff + i * header.e_phentsize);
        if (segment.p_type == PT_NOTE) {
            const auto note = read_at<Elf64_Nhdr>(image, segment.p_offset);
            return json::from_msgpack(
                image.substr(segment.p_offset + sizeof note + (note.n_namesz + 3) / 4 * 4, note.n_descsz));
        }
    }
    return {};
}

class CodeObjectsTest : public QObject {
    Q_OBJECT

    std::string target_, image_;
    DType activations_ = DType::f16;
    const hip::Family* family_ = nullptr;
    std::map<std::string, Expected> expected_;
    std::map<std::string, json> kernels_;

private slots:
    void initTestCase_data() {
        QTest::addColumn<QByteArray>("target");
        QTest::addColumn<bool>("wide");
        for (const QByteArray& target : QByteArray(TINTYPE_BUILT_TARGETS).split(' '))
            for (const bool wide : {false, true})
                QTest::addRow("%s.%s", target.data(), wide ? "bf16" : "f16") << target << wide;
    }

    void init() {
        QFETCH_GLOBAL(QByteArray, target);
        QFETCH_GLOBAL(bool, wide);
        target_ = target.toStdString();
        activations_ = wide ? DType::bf16 : DType::f16;
        family_ = hip::family_of(target_);
        QVERIFY(family_ != nullptr);
        expected_ = expected_kernels(family_->wave_size, activations_);
        image_ = hip::read_code_object(target_, activations_);
        kernels_.clear();
        const json metadata = metadata_of(image_);
        for (const json& kernel : metadata.at("amdhsa.kernels"))
            kernels_[kernel.at(".name")] = kernel;
    }

    void kernelsAreAsTheHostLaunchesThem() {
        QCOMPARE(kernels_.size(), expected_.size());
        for (const auto& [name, expected] : expected_) {
            QVERIFY2(kernels_.contains(name), name.c_str());
            const json& kernel = kernels_.at(name);
            QVERIFY2(kernel.at(".wavefront_size") == family_->wave_size, name.c_str());
            QVERIFY2(kernel.at(".max_flat_workgroup_size") == expected.threads, name.c_str());
            QVERIFY2(kernel.at(".args").at(0).at(".size") == expected.argument_bytes, name.c_str());
        }
    }

    void nothingSpills() {
        for (const auto& [name, kernel] : kernels_) {
            for (const char* key : {".private_segment_fixed_size", ".sgpr_spill_count", ".vgpr_spill_count"})
                QVERIFY2(kernel.at(key) == 0, std::format("{}{} is {}", name, key, kernel.at(key).dump()).c_str());
            QVERIFY2(kernel.at(".uses_dynamic_stack") == false, name.c_str());
        }
    }

    void everyTileFitsTheLds() {
        for (const auto& [name, expected] : expected_) {
            const int fixed_bytes = kernels_.at(name).at(".group_segment_fixed_size");
            QVERIFY2(fixed_bytes + expected.dynamic_lds_bytes <= lds_limit, name.c_str());
        }
    }

    void theOldestRuntimeUnderstandsIt() {
        const int version = read_at<Elf64_Ehdr>(image_, 0).e_ident[EI_ABIVERSION] + 2;
        QCOMPARE(version, target_.ends_with("generic") ? 6 : 5);
        QVERIFY(metadata_of(image_).at("amdhsa.target").get<std::string>().ends_with("--" + target_));

        // HIP takes a hidden argument that it does not know for one of ours. Before 6.1 that is so of
        // hidden_dynamic_lds_size, which a kernel with dynamic LDS gets as soon as it reads blockDim or gridDim.
        const QRegularExpression known("^hidden_((block_count|group_size|remainder|global_offset)_[xyz]|grid_dims)$");
        for (const auto& [name, kernel] : kernels_) {
            for (std::size_t i = 1; i < kernel.at(".args").size(); ++i) {
                const std::string kind = kernel.at(".args").at(i).at(".value_kind");
                QVERIFY2(known.match(kind.c_str()).hasMatch(), std::format("{} has {}", name, kind).c_str());
            }
        }
    }

    void eachTierMultipliesInItsOwnInstruction() {
        if (QByteArray(TINTYPE_DISASSEMBLER).endsWith("NOTFOUND"))
            QSKIP("There is no llvm-objdump. ./run test installs it.");
        QProcess disassembler;
        disassembler.start(TINTYPE_DISASSEMBLER, {"--disassemble", "-"});
        disassembler.write(image_.data(), std::ssize(image_));
        disassembler.closeWriteChannel();
        QVERIFY(disassembler.waitForFinished(-1));
        QVERIFY2(disassembler.exitCode() == 0, disassembler.readAllStandardError());

        auto found = multiplying_instructions(disassembler.readAllStandardOutput());
        for (const auto& [name, kernel] : kernels_) {
            std::string instructions;
            for (const std::string& instruction : found[name])
                instructions += instruction;
            // These two have dot2, unlike the rest of their family, and the compiler finds it for sums in f32.
            const bool by_compiler = (target_ == "gfx1011" || target_ == "gfx1012") && name.starts_with("attention");
            const hip::Multiplier multiplier = by_compiler ? hip::Multiplier::dot2 : family_->multiplier;
            QCOMPARE(name + ": " + instructions, name + ": " + expected_instruction(multiplier, activations_, name));
        }
    }
};

} // namespace

QTEST_GUILESS_MAIN(CodeObjectsTest)
#include "code_objects_test.moc"
