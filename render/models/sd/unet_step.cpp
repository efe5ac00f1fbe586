#include "render/models/sd/unet_step.h"

namespace tintype::sd {

StepGraph::StepGraph(DType dtype, const StepPlan& plan, int prompts, const StepGraph* whole)
    : Graph(dtype, plan.ever.rough), batch(prompts) {
    const UNet& unet = *plan.unet;
    const Shape picture{1, plan.height, plan.width};
    const Tensor x = input(picture.with_channels(padded_channels(unet.config().input_channels())));
    const Tensor rows = input({.batch = batch}, DType::i32);
    const Tensor time = gather(input(plan.times), rows);
    const PromptKeys prompt{input({batch, plan.keys.height, plan.keys.width, plan.keys.channels}),
                            input({.batch = batch}, DType::i32)};
    std::vector<UNet::Steering> controls(plan.steers.size());
    for (std::size_t i = 0; i < controls.size(); ++i)
        if (plan.steers[i])
            controls[i] = {
                input(picture.with_channels(unet.config().base_channels())),
                input({.channels = std::ranges::max(unet.controls()[i].network->trunk().output_channels())})};
    const UNet::Outputs outputs = unet(x, time, prompt, controls, whole != nullptr ? input(whole->deep) : Tensor());
    deep = outputs.deep.shape();
    output(outputs.prediction);
    if (plan.ever.shallow && whole == nullptr)
        output(outputs.deep);
}

std::shared_ptr<const StepGraph> whole_step(Residency& residency, const StepPlan& plan, int prompts) {
    const auto graph_for = [&](int batch) {
        return std::make_shared<const StepGraph>(residency.activations(Stage::denoiser), plan, batch);
    };
    auto together = graph_for(prompts);
    if (prompts == 1 || residency.has_room_with_weights(*together))
        return together;
    // If weights must be streamed either way, a whole batch passes over them only once.
    auto alone = graph_for(1);
    return residency.has_room_with_weights(*alone) || !residency.has_room(*together) ? alone : together;
}

} // namespace tintype::sd
