#include "app/pictures/dialects/readers.h"

#include "app/pictures/dialects/comfyui_graph.h"
#include "app/support/numbers.h"

#include <algorithm>

// There are thousands of node types, so nodes are known by the names of their inputs, on which authors mostly agree.
namespace tintype::dialects {
namespace {

using Node = NodeGraph::Node;
using Nodes = NodeGraph::Nodes;

constexpr int max_conditioning_depth = 64;
constexpr qsizetype max_prompt_length = 1 << 16;

/// The inputs through which each thing reaches a sampler.
struct Wires {
    QRegularExpression picture{"image|latent|samples|pixels|^any|^input|^on_"};
    QRegularExpression sampling{"^(noise|guider|sampler|sigmas)$|pipe|context|ctx"};
    QRegularExpression model{"^(model|guider)$|lora_stack|pipe|context|ctx"};
    QRegularExpression clip{"^(positive|guider|conditioning.*|(opt_)?clip)$|pipe|context|ctx"};
    QRegularExpression vae{"image|samples|vae"};
};

const Wires& wires() {
    static const Wires wires;
    return wires;
}

bool is_sampler(const Node& node) {
    const auto has = [&](const char* input) { return node.inputs.contains(QLatin1String(input)); };
    return !node.type.contains("Save") && (has("steps") || has("sigmas")) &&
           (has("latent_image") || has("latent") || has("image") || has("pipe"));
}

/// The samplers that a picture went through on its way to one output, the first one first.
struct Route {
    const Node* output;
    Nodes passes;
};

class GraphReader {
public:
    explicit GraphReader(const QJsonObject& json) : graph_(json) {}

    PictureRecord read(QSize pixel_size) {
        const std::optional route = choose_route(pixel_size);
        if (!route)
            return {};
        const Node& first = *route->passes.front();
        read_sampling(first);
        read_latent(first);
        read_model(first);
        record_.vae = without_folders(graph_.value(graph_.upstream(*route->output, wires().vae), {"vae_name"}));
        if (record_.vae == "Baked VAE")
            record_.vae.reset();
        if (route->passes.size() > 1)
            read_second_pass(*route->passes[1]);
        return record_;
    }

private:
    std::optional<int> count(const Nodes& nodes, const QStringList& inputs) const {
        return as_count(graph_.value(nodes, inputs).value_or(""));
    }
    std::optional<double> decimal(const Nodes& nodes, const QStringList& inputs) const {
        return read_decimal(graph_.value(nodes, inputs).value_or(""));
    }
    Nodes sampling_of(const Node& sampler) const { return graph_.upstream(sampler, wires().sampling); }
    Nodes latent_of(const Node& sampler) const { return graph_.upstream(sampler, wires().picture); }

    std::optional<QString> model_of(const Node& sampler) const {
        return without_folders(graph_.value(graph_.upstream(sampler, wires().model), {"ckpt_name", "unet_name"}));
    }

    std::optional<double> denoise_of(const Node& sampler) const {
        const Nodes nodes = sampling_of(sampler);
        const std::optional start = count(nodes, {"start_at_step"});
        const std::optional steps = count(nodes, {"steps"});
        return start && steps > start ? double(*steps - *start) / *steps : decimal(nodes, {"denoise"});
    }

    /// Every output stores the whole graph, and not which of them it is. Saving beats previewing; then a single pass
    /// fits a file of its size, and otherwise the longest route is taken.
    std::optional<Route> choose_route(QSize pixel_size) {
        std::vector<Route> routes;
        for (const Node* end : graph_.ends()) {
            Nodes passes = graph_.upstream(*end, wires().picture);
            std::erase_if(passes, [](const Node* node) { return !is_sampler(*node); });
            if (!passes.empty())
                routes.push_back({end, {passes.rbegin(), passes.rend()}});
        }
        const auto saves = [](const Route& route) { return route.output->type.contains("Save"); };
        if (std::ranges::any_of(routes, saves))
            std::erase_if(routes, std::not_fn(saves));
        const auto fits = [&](const Route& route) {
            const Nodes latent = latent_of(*route.passes.back());
            return count(latent, {"width"}) == pixel_size.width() && count(latent, {"height"}) == pixel_size.height() &&
                   !graph_.value(latent, {"scale_by", "upscale_by"});
        };
        if (std::ranges::any_of(routes, fits))
            std::erase_if(routes, std::not_fn(fits));
        if (routes.empty())
            return {};
        Route chosen = *std::ranges::max_element(routes, {}, [](const Route& route) { return route.passes.size(); });
        if (std::ranges::any_of(routes, [&](const Route& route) { return route.passes[0] != chosen.passes[0]; }))
            record_.features << QT_TRANSLATE_NOOP("Verdict", "the graph's other samplers, which may have made it");
        return chosen;
    }

    void read_sampling(const Node& sampler) {
        const Nodes nodes = sampling_of(sampler);
        record_.seed = read_whole(graph_.value(nodes, {"noise_seed", "seed"}).value_or(""));
        record_.steps = count(nodes, {"steps"});
        record_.cfg = decimal(nodes, {"cfg"});
        record_.sampler = graph_.value(nodes, {"sampler_name"});
        record_.schedule = graph_.value(nodes, {"scheduler"});
        // Without such inputs, a node's type is the name: SamplerLCM, KarrasScheduler.
        if (const Node* node = graph_.source(sampler, "sampler"); node && !record_.sampler)
            record_.sampler = QString(node->type).remove("Sampler");
        if (const Node* node = graph_.source(sampler, "sigmas"); node && !record_.schedule)
            record_.schedule = QString(node->type).remove("Scheduler");

        for (const Node* node : nodes) {
            if (!record_.prompt)
                record_.prompt =
                    prompt_at(*node, node->inputs.contains("positive") ? "positive" : "conditioning", "positive");
            if (!record_.negative)
                record_.negative = prompt_at(*node, "negative", "negative");
        }
        const std::optional layer =
            graph_.value(graph_.upstream(sampler, wires().clip), {"stop_at_clip_layer", "clip_skip"});
        record_.clip_skip = as_count(layer.value_or("").remove('-'));
    }

    /// The text behind one input. Nodes that carry both prompts are left by the input of the same `role`.
    std::optional<QString> prompt_at(const Node& from, const QString& input, const QString& role, int depth = 0) {
        const Node* node = graph_.source(from, input);
        if (!node)
            return from.inputs[input].isString() ? std::optional(from.inputs[input].toString().trimmed())
                                                 : std::nullopt;
        if (depth > max_conditioning_depth)
            return {};
        if (node->type == "ConditioningZeroOut")
            return QString();
        const QStringList text_inputs{"populated_text", "text",   "prompt",         "text_g",      "t5xxl",
                                      "value",          "string", role + "_prompt", "text_" + role};
        if (const std::optional text = graph_.value(*node, text_inputs))
            return text->trimmed();

        QStringList inputs = node->inputs.keys();
        inputs.removeIf([&](const QString& name) { return name != role && !name.startsWith("conditioning"); });
        if (node->type == "FluxGuidance") // Under the name that Forge gives it.
            record_.other.insert("Distilled CFG Scale", graph_.value(*node, {"guidance"}).value_or(""));
        else if (!node->inputs[role].isString() && !record_.features.contains(node->type))
            record_.features << node->type;
        std::optional<QString> joined;
        for (const QString& name : inputs)
            if (const std::optional text = prompt_at(*node, name, role, depth + 1))
                joined = (joined ? *joined + ", " + *text : *text).left(max_prompt_length);
        return joined;
    }

    void read_latent(const Node& sampler) {
        const Nodes nodes = latent_of(sampler);
        record_.width = count(nodes, {"width", "empty_latent_width"});
        record_.height = count(nodes, {"height", "empty_latent_height"});
        if (std::ranges::any_of(nodes, [](const Node* node) { return node->inputs.contains("pixels"); }))
            record_.denoise = denoise_of(sampler).value_or(1);
        else if (denoise_of(sampler).value_or(1) < 1)
            record_.features << QT_TRANSLATE_NOOP("Verdict", "partial denoising");
        // The whole batch shares one seed and one stream of noise.
        if (count(nodes, {"batch_size"}) > 1)
            record_.features << QT_TRANSLATE_NOOP("Verdict", "its place in a batch, unless it was the first");
    }

    void read_model(const Node& sampler) {
        record_.model = model_of(sampler);
        const Nodes nodes = graph_.upstream(sampler, wires().model);
        for (const Node* node : Nodes(nodes.rbegin(), nodes.rend() - 1)) {
            if (node->type.contains("lora", Qt::CaseInsensitive) || node->inputs.contains("lora_name"))
                read_loras(*node);
            else if (node->type == "RescaleCFG")
                record_.guidance_rescale = decimal({node}, {"multiplier"});
            else if (node->inputs.contains("model") && !node->type.endsWith("Guider"))
                record_.features << node->type;
        }
    }

    void read_loras(const Node& node) {
        const auto add = [&](const std::optional<QString>& name, double weight, std::optional<double> on_text = {}) {
            if (name && name != "None" && weight != 0)
                record_.loras.push_back({without_folders(name).value_or(""), weight, {}, on_text});
        };
        const std::optional name = graph_.value(node, {"lora_name"});
        const double weight = decimal({&node}, {"strength_model", "lora_model_strength"}).value_or(1);
        const std::optional on_text = node.type == "LoraLoaderModelOnly" ? 0 : decimal({&node}, {"strength_clip"});
        add(name, weight, on_text == weight ? std::nullopt : on_text);
        bool listed = false;
        for (const QJsonValue slot : node.inputs) {
            listed |= slot["lora"].isString();
            if (slot["on"].toBool())
                add(if_any(slot["lora"].toString()), slot["strength"].toDouble(1));
        }
        if (!name && !listed)
            record_.features << node.type;
    }

    void read_second_pass(const Node& sampler) {
        SecondPass pass{.steps = count(sampling_of(sampler), {"steps"}), .denoise = denoise_of(sampler)};
        const Nodes latent = latent_of(sampler);
        if (const std::optional width = count(latent, {"width"}); width && record_.width > 0 && width != record_.width)
            pass.scale = double(*width) / *record_.width;
        else
            pass.scale = decimal(latent, {"scale_by", "upscale_by"});
        if (const std::optional model = model_of(sampler); model != record_.model)
            pass.model = model;
        if (std::ranges::any_of(latent, [](const Node* node) { return node->type.startsWith("LatentUpscale"); }))
            record_.upscaler = {"latent"};
        record_.second_pass = pass;
    }

    NodeGraph graph_;
    PictureRecord record_;
};

} // namespace

/// Nodes that save JPEG and WebP wrap the graph, or its text, in an object.
PictureRecord read_comfyui(const QString& text, const Texts& texts) {
    const QJsonObject json = parse_object(text);
    const QJsonValue wrapped = json["prompt"];
    const bool is_wrapped = !wrapped.isUndefined() && wrapped["class_type"].isUndefined();
    PictureRecord record = GraphReader(!is_wrapped          ? json
                                       : wrapped.isString() ? parse_object(wrapped.toString())
                                                            : wrapped.toObject())
                               .read(texts.header.size);
    // Where nodes computed the prompt, the saving node may have written it down.
    if (!record.prompt)
        if (PictureRecord written = read_a1111(texts["parameters"], texts); written.steps)
            return written;
    return record;
}

} // namespace tintype::dialects
