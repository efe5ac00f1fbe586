#include "app/pictures/verdict.h"

#include "app/pictures/prompt_conversion.h"
#include "app/support/numbers.h"
#include "app/support/text.h"
#include "render/text/prompt.h"

namespace tintype {
namespace {

constexpr qsizetype longest_quote = 40;

class Judge {
    Q_DECLARE_TR_FUNCTIONS(Verdict)

public:
    const PictureRecord& record;
    const Settings& settings;
    Verdict verdict;

    void model(bool found) {
        if (!record.model && record.model_hash)
            verdict.missing << tr("the model with the hash %1").arg(*record.model_hash);
        else if (!record.model)
            unrecorded(tr("model"));
        else if (found)
            verdict.same << tr("model");
        else
            verdict.missing << tr("the model %1").arg(*record.model);
    }

    void prompts() {
        const bool unchanged =
            record.prompt == to_qt(settings.prompt) && record.negative.value_or("") == to_qt(settings.negative);
        const bool converted = find_prompt_conversion(record.weighting.value_or(""));
        if (!record.prompt)
            unrecorded(tr("prompt"));
        else if (!unchanged)
            verdict.different << (converted ? tr("prompt: rewritten in Tintype's syntax")
                                            : tr("prompt: cut to the longest that fits"));
        else if (!converted && record.weighting && *record.weighting != to_qt(settings.weighting))
            verdict.different << tr("prompt: its weights follow other rules");
        else
            verdict.same << tr("prompt");
    }

    /// AND, unknown embeddings, and comments, which most apps draw as words.
    void lacking_syntax(const std::string& text, std::span<const PromptEmbedding> embeddings,
                        const LanguageModel* language) {
        const Prompt prompt(text, rules_for(settings.weighting, language), embeddings);
        for (const PromptMark& mark : prompt.marks()) {
            const QString written = to_qt(mark.at.of(text)).simplified();
            const QString phrase = tr("%1: left out of the prompt").arg(written.left(longest_quote));
            const bool left_out = mark.kind == PromptMark::Kind::lacking ||
                                  (mark.kind == PromptMark::Kind::comment && record.app != "Tintype");
            if (left_out && !verdict.different.contains(phrase))
                verdict.different << phrase;
        }
    }

    void seed() {
        if (!record.seed)
            unrecorded(tr("seed"));
        else if (record.noise != to_qt(settings.noise))
            verdict.different << tr("noise: the seed gives another picture here");
        else
            verdict.same << tr("seed");
    }

    void number(const QString& name, std::optional<double> stated, double used) {
        if (!stated)
            unrecorded(name);
        else if (*stated != used)
            changed(name, decimal_text(*stated), decimal_text(used));
        else
            verdict.same << name;
    }

    /// For a setting that most pictures leave off.
    void rare_number(const QString& name, std::optional<double> stated, double used, double off) {
        if (stated.value_or(off) != off)
            number(name, stated, used);
    }

    void sampling() {
        if (!record.sampler)
            unrecorded(tr("sampler"));
        else if (*record.sampler == to_qt(settings.sampler))
            verdict.same << tr("sampler");
        else
            verdict.missing << tr("the sampler %1").arg(*record.sampler);

        if (record.schedule == to_qt(settings.schedule))
            verdict.same << tr("schedule");
        else if (record.schedule && *record.schedule != "Automatic")
            verdict.missing << tr("the schedule %1").arg(*record.schedule);
        else if (!record.schedule && !record.from_parameters) // In A1111's text, saying nothing names the normal one.
            unrecorded(tr("schedule"));
    }

    void size() {
        const auto text = [](int width, int height) { return QString("%1x%2").arg(width).arg(height); };
        if (!record.width || !record.height)
            unrecorded(tr("size"));
        else if (record.width != settings.width || record.height != settings.height)
            changed(tr("size"), text(*record.width, *record.height), text(settings.width, settings.height));
        else
            verdict.same << tr("size");
    }

    void parts() {
        for (const LoraUse& lora : record.loras)
            verdict.missing << tr("the LoRA %1").arg(lora.name);
        if (record.vae)
            verdict.missing << tr("the VAE %1").arg(*record.vae);
        for (const FileUse& file : record.text_encoders)
            verdict.missing << tr("the text encoder %1").arg(file.name);
        for (const FileUse& file : record.embeddings)
            verdict.missing << tr("the embedding %1").arg(file.name);
    }

    void unused() {
        for (const QString& feature : record.features)
            verdict.different << tr("%1: not reproduced").arg(tr(feature.toUtf8().constData()));
    }

private:
    void unrecorded(const QString& name) { verdict.different << tr("%1: not recorded").arg(name); }
    void changed(const QString& name, const QString& from, const QString& to) {
        verdict.different << tr("%1: %2 becomes %3").arg(name, from, to);
    }
};

} // namespace

Verdict judge(const PictureRecord& record, const Settings& settings, bool model_found,
              std::span<const PromptEmbedding> embeddings, const LanguageModel* language) {
    Judge judge{record, settings};
    judge.model(model_found);
    judge.prompts();
    judge.lacking_syntax(settings.prompt, embeddings, language);
    judge.lacking_syntax(settings.negative, embeddings, language);
    judge.seed();
    judge.number(Verdict::tr("steps"), record.steps, settings.steps);
    judge.number(Verdict::tr("guidance"), record.cfg, settings.cfg);
    judge.sampling();
    judge.size();
    judge.rare_number(Verdict::tr("clip skip"), record.clip_skip, settings.clip_skip, 1);
    judge.rare_number(Verdict::tr("guidance rescale"), record.guidance_rescale, settings.guidance_rescale, 0);
    judge.rare_number(Verdict::tr("variation"), record.variation_strength, settings.variation_strength, 0);
    judge.parts();
    judge.unused();
    return judge.verdict;
}

} // namespace tintype
