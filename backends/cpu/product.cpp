#include "backends/cpu/product.h"

#include <format>

namespace tintype::cpu {
namespace {

using Desc = dnnl::memory::desc;
using Tag = dnnl::memory::format_tag;
using Type = dnnl::memory::data_type;

/// oneDNN would pick other layouts for very few rows. Asking with a fixed number keeps weights valid for any picture.
constexpr std::int64_t typical_rows = 128;

Type type_of(const Processor& processor) {
    return processor.activations == DType::bf16 ? Type::bf16 : Type::f32;
}

/// Only with the caller's scratch may several threads run one primitive at once.
dnnl::primitive_attr shareable() {
    dnnl::primitive_attr attributes;
    attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    return attributes;
}

} // namespace

Block::Block(const Processor& processor, std::int64_t depth, std::int64_t width) {
    const Type type = type_of(processor);
    const auto plan = processor.plans.find({depth, width}, [&] {
        return ProductPlans::Plan(processor.engine, Desc({typical_rows, depth}, type, Tag::ab),
                                  Desc({depth, width}, type, Tag::any), Desc({typical_rows, width}, Type::f32, Tag::ab),
                                  shareable());
    });
    layout_ = plan.weights_desc();
    bytes_ = round_up(static_cast<std::int64_t>(layout_.get_size()), 64);
}

Packer::Packer(const Processor& processor, const Block& block, Source source, Layout& own)
    : engine_(processor.engine),
      dense_(block.layout().get_dims(), type_of(processor), source == Source::depth_by_width ? Tag::ab : Tag::ba),
      block_(block.layout()) {
    const dnnl::reorder::primitive_desc plan(engine_, dense_, engine_, block_, shareable());
    scratchpad_ = plan.scratchpad_desc();
    scratch_ = own.add(scratchpad_.get_size());
    reorder_ = dnnl::reorder(plan);
}

void Packer::operator()(const Task& task, std::byte* dense, std::byte* block) const {
    reorder_.execute(task.stream, {{DNNL_ARG_FROM, {dense_, engine_, dense}},
                                   {DNNL_ARG_TO, {block_, engine_, block}},
                                   {DNNL_ARG_SCRATCHPAD, {scratchpad_, engine_, scratch_(task.own)}}});
}

Product::Product(const Processor& processor, std::int64_t rows, const Block& block, std::int64_t sums_stride, Mode mode,
                 Layout& own)
    : engine_(processor.engine), block_(block.layout()) {
    const std::int64_t depth = block_.get_dims()[0];
    const std::int64_t width = block_.get_dims()[1];
    left_ = Desc({rows, depth}, type_of(processor), Tag::ab);
    sums_ = Desc({rows, width}, Type::f32, dnnl::memory::dims{sums_stride, 1});

    const auto plan = processor.plans.find({depth, width, rows, sums_stride, static_cast<int>(mode)}, [&] {
        dnnl::post_ops after;
        if (mode == Mode::add)
            after.append_sum();
        dnnl::primitive_attr attributes = shareable();
        attributes.set_post_ops(after);
        return ProductPlans::Plan(engine_, left_, block_, sums_, attributes);
    });
    // The reference kernel is hundreds of times slower: a picture would seem never to finish.
    if (std::string_view(plan.impl_info_str()).starts_with("ref"))
        throw failure(std::format("oneDNN has no fast {} product of {}x{} by {}x{} for this processor.",
                                  name_of(processor.activations), rows, depth, depth, width));
    scratchpad_ = plan.scratchpad_desc();
    scratch_ = own.add(scratchpad_.get_size());
    matmul_ = dnnl::matmul(plan);
}

void Product::operator()(const Task& task, std::byte* left, std::byte* block, float* sums) const {
    matmul_.execute(task.stream, {{DNNL_ARG_SRC, {left_, engine_, left}},
                                  {DNNL_ARG_WEIGHTS, {block_, engine_, block}},
                                  {DNNL_ARG_DST, {sums_, engine_, sums}},
                                  {DNNL_ARG_SCRATCHPAD, {scratchpad_, engine_, scratch_(task.own)}}});
}

} // namespace tintype::cpu
