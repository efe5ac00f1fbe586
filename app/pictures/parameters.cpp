#include "app/pictures/parameters.h"

#include "app/support/numbers.h"
#include "app/support/text.h"
#include "render/sampling/sampler.h"
#include "render/sampling/schedule.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

#include <algorithm>

namespace tintype {
namespace {

constexpr QLatin1String negative_label("Negative prompt:");
constexpr qsizetype least_pairs = 3;

QString quoted_if_needed(const QString& value) {
    if (std::ranges::none_of(value, [](QChar c) { return QStringView(u",:\n\"[{").contains(c); }))
        return value;
    // Some readers split the line at every comma, and would take ", Seed: 1" inside the quotes for a pair.
    static const QRegularExpression false_pair(R"((,[\w -]*|Hashes):)");
    return QString::fromUtf8(QJsonDocument(QJsonArray{value}).toJson(QJsonDocument::Compact))
        .sliced(1)
        .chopped(1)
        .replace(false_pair, R"(\1\u003a)");
}

/// Readers would split a prompt at the label. Text encoders ignore case, so this draws the same.
QString without_label(QString prompt) {
    return prompt.replace(negative_label, QString(negative_label).toLower());
}

/// Without what would end it in a tag or in a list of hashes.
QString listed_name(QString name) {
    static const QRegularExpression marks(R"([:,<>"\\\n])");
    return name.replace(marks, "_");
}

/// A1111 and Civitai know of a LoRA only by its tag.
QString with_lora_tags(QString prompt, const std::vector<LoraUse>& loras) {
    for (const LoraUse& lora : loras) {
        const QString name = listed_name(lora.name);
        if (prompt.contains("<lora:" + name + ':') || prompt.contains("<lora:" + name + '>'))
            continue;
        const bool in_comment = prompt.section('\n', -1).contains('#');
        const QString text_weight = lora.text_weight ? decimal_text(*lora.text_weight) + ':' : QString();
        prompt += (in_comment ? "\n<lora:" : " <lora:") + name + ':' + text_weight + decimal_text(lora.weight) + '>';
    }
    return prompt;
}

/// Quoted as A1111 does it, since Civitai undoes no escapes here.
void add_hashes(QStringList& pairs, const char* key, const auto& files) {
    QStringList hashes;
    for (const auto& file : files)
        if (file.hash)
            hashes << listed_name(file.name) + ": " + *file.hash;
    if (!hashes.isEmpty())
        pairs << key + (": \"" + hashes.join(", ") + '"');
}

QString upscaler_label(const PictureRecord& record) {
    return !record.upscaler ? "Lanczos" : record.upscaler->name == "latent" ? "Latent" : record.upscaler->name;
}

/// The length of the JSON string, array or object at the front: 0 if there is none, and -1 if it never closes.
qsizetype json_length(QStringView text) {
    if (!text.startsWith('"') && !text.startsWith('[') && !text.startsWith('{'))
        return 0;
    int depth = 0;
    bool in_string = false;
    for (qsizetype i = 0; i < text.size(); ++i) {
        if (text[i] == '"')
            in_string = !in_string;
        else if (in_string)
            i += text[i] == '\\';
        else
            depth += (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
        if (!in_string && depth == 0)
            return i + 1;
    }
    return -1;
}

bool is_key(QStringView key) {
    return key.size() >= 2 &&
           std::ranges::all_of(key, [](QChar c) { return c.isLetterOrNumber() || QStringView(u"_ -/").contains(c); });
}

QMap<QString, QString> read_pairs(QStringView rest) {
    QMap<QString, QString> pairs;
    // Each value that never closes is searched to the line's end, so only a few are given the chance.
    int unclosed_left = 8;
    while (true) {
        const auto end = std::ranges::find_if(rest, [](QChar c) { return c == ':' || c == ','; });
        if (end == rest.end())
            return pairs;
        const QStringView key = QStringView(rest.begin(), end).trimmed();
        rest = QStringView(end + 1, rest.end()).trimmed();
        if (*end != ':' || !is_key(key))
            continue;

        const qsizetype length = unclosed_left > 0 ? json_length(rest) : 0;
        unclosed_left -= length < 0;
        const qsizetype comma = rest.indexOf(',', std::max<qsizetype>(length, 0));
        QString value = (comma < 0 ? rest : rest.first(comma)).trimmed().toString();
        rest = comma < 0 ? QStringView() : rest.sliced(comma + 1);
        if (value.startsWith('"'))
            value = QJsonDocument::fromJson('[' + value.toUtf8() + ']')[0].toString(value);
        pairs.insert(key.toString(), value);
    }
}

/// Takes the settings off the end of the text, if they are there.
QMap<QString, QString> take_pairs(QString& text) {
    const qsizetype start = text.lastIndexOf('\n') + 1;
    QMap<QString, QString> pairs = read_pairs(QStringView(text).sliced(start));
    if (pairs.size() < least_pairs || !(pairs.contains("Steps") || pairs.contains("Seed") || pairs.contains("Sampler")))
        return {};
    text.truncate(start);
    return pairs;
}

/// The first versions of the Dynamic Prompts extension wrote their templates on lines below the settings.
QMap<QString, QString> take_pairs_above_templates(QString& text) {
    QString above = text.section("\nTemplate:", 0, 0);
    QMap<QString, QString> pairs = take_pairs(above);
    if (pairs.isEmpty())
        return {};
    const QString templates = text.section("\nTemplate:", 1);
    pairs.insert("Template", templates.section("\nNegative Template:", 0, 0).trimmed());
    pairs.insert("Negative Template", templates.section("\nNegative Template:", 1).trimmed());
    text = above;
    return pairs;
}

} // namespace

QString write_parameters(const PictureRecord& record) {
    QStringList pairs;
    const auto add = [&](const char* key, const QString& value) { pairs << key + (": " + quoted_if_needed(value)); };
    const QString version = record.app.value() + ' ' + record.app_version.value();
    if (!record.has_settings()) // It was only enlarged.
        return "Postprocess upscaler: " + quoted_if_needed(upscaler_label(record)) + ", Version: " + version;
    add("Steps", QString::number(record.steps.value()));
    add("Sampler", to_qt(find_sampler(record.sampler.value().toStdString()).label));
    add("Schedule type", to_qt(find_schedule(record.schedule.value().toStdString()).label));
    add("CFG scale", decimal_text(record.cfg.value()));
    add("Seed", QString::number(record.seed.value()));
    add("Size", QString("%1x%2").arg(record.width.value()).arg(record.height.value()));
    if (record.model_hash)
        add("Model hash", *record.model_hash);
    add("Model", record.model.value());
    if (record.vae_hash)
        add("VAE hash", *record.vae_hash);
    if (record.vae)
        add("VAE", *record.vae);
    if (record.variation_strength > 0) {
        add("Variation seed", QString::number(record.variation_seed.value_or(0)));
        add("Variation seed strength", decimal_text(*record.variation_strength));
    }
    if (const std::optional denoise = record.second_pass ? record.second_pass->denoise : record.denoise)
        add("Denoising strength", decimal_text(*denoise));
    if (record.second_pass) {
        add("Hires upscale", decimal_text(record.second_pass->scale.value_or(1)));
        if (record.second_pass->steps)
            add("Hires steps", QString::number(*record.second_pass->steps));
        add("Hires upscaler", upscaler_label(record));
    }
    if (record.clip_skip > 1)
        add("Clip skip", QString::number(*record.clip_skip));
    if (record.step_seed_offset > 0U)
        add("ENSD", QString::number(*record.step_seed_offset));
    if (record.guidance_rescale > 0)
        add("CFG Rescale", decimal_text(*record.guidance_rescale));
    if (record.faster)
        add("Faster", "True");
    add("RNG", record.noise == "philox" ? "NV" : "CPU");
    if (record.noise && record.noise != "philox" && record.noise != "torch-cpu")
        add("Noise rules", *record.noise);
    if (record.weighting == "plain")
        add("Emphasis", "None");
    else if (record.weighting && record.weighting != "a1111")
        add("Prompt rules", *record.weighting);
    if (record.prompt_template)
        add("Template", *record.prompt_template);
    if (record.negative_template)
        add("Negative Template", *record.negative_template);
    add_hashes(pairs, "Lora hashes", record.loras);
    add_hashes(pairs, "TI hashes", record.embeddings);
    add("Version", version);

    QStringList lines{without_label(with_lora_tags(record.prompt.value(), record.loras))};
    if (!record.negative.value().isEmpty())
        lines << negative_label + (' ' + without_label(*record.negative));
    return (lines << pairs.join(", ")).join('\n');
}

Parameters split_parameters(const QString& text) {
    QString prompts = '\n' + text.trimmed();
    QMap<QString, QString> pairs = take_pairs(prompts);
    if (pairs.isEmpty())
        pairs = take_pairs_above_templates(prompts);
    const QString label = '\n' + QString(negative_label);
    return {prompts.section(label, 0, 0).trimmed(), prompts.section(label, 1).trimmed(), pairs};
}

} // namespace tintype
