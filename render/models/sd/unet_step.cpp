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

Steps Steps::chosen(Residency& residency, const StepPlan& plan, int prompts) {
    const auto steps_for = [&](int batch) {
        const DType dtype = residency.activations(Stage::denoiser);
        Steps steps{std::make_shared<StepGraph>(dtype, plan, batch)};
        if (plan.ever.shallow) {
            steps.shallow = std::make_shared<StepGraph>(dtype, plan, batch, steps.whole.get());
            const Shape& deep = steps.whole->deep;
            // It has its batch's as an input, and all prompts' are kept.
            const auto features = static_cast<std::size_t>((batch + prompts) * deep.rows() / batch * deep.channels);
            steps.shallow_bytes =
                make_plan(*steps.shallow, residency.device()).working_bytes() + bytes_of(dtype, features);
        }
        return steps;
    };
    const auto fits_with_weights = [&](const Steps& steps) {
        return residency.has_room_with_weights(*steps.whole, steps.shallow_bytes);
    };
    Steps together = steps_for(prompts);
    if (prompts == 1 || fits_with_weights(together))
        return together;
    // If weights must be streamed either way, a whole batch passes over them only once.
    Steps alone = steps_for(1);
    return fits_with_weights(alone) || !residency.has_room(*together.whole, together.shallow_bytes) ? alone : together;
}

} // namespace tintype::sd
