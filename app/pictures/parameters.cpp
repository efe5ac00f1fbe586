#include "app/pictures/parameters.h"

#include "app/support/numbers.h"
#include "app/support/sampling_names.h"
#include "app/support/text.h"
#include "render/sampling/sampler.h"
#include "render/sampling/schedule.h"

#include <QHash>
#include <QJsonArray>
#include <QJsonDocument>

#include <algorithm>
#include <limits>

namespace tintype {
namespace {

constexpr QLatin1String negative_label("Negative prompt:");
constexpr qsizetype least_pairs = 3;

using Pairs = QHash<QString, QString>;

QString quoted_if_needed(const QString& value) {
    if (std::ranges::none_of(value, [](QChar c) { return QStringView(u",:\n\"").contains(c); }))
        return value;
    return QString::fromUtf8(QJsonDocument(QJsonArray{value}).toJson(QJsonDocument::Compact)).sliced(1).chopped(1);
}

/// Takes a value and its comma off the front: a JSON string, or all up to the next comma.
QString take_value(QStringView& rest) {
    rest = rest.trimmed();
    qsizetype closing = 0;
    if (rest.startsWith('"'))
        for (closing = 1; closing < rest.size() && rest[closing] != '"';)
            closing += rest[closing] == '\\' ? 2 : 1;
    const qsizetype comma = rest.indexOf(',', std::min(closing, rest.size()));
    const QString value = (comma < 0 ? rest : rest.first(comma)).trimmed().toString();
    rest = comma < 0 ? QStringView() : rest.sliced(comma + 1);
    return closing ? QJsonDocument::fromJson('[' + value.toUtf8() + ']')[0].toString(value) : value;
}

bool is_key(QStringView key) {
    return key.size() >= 2 &&
           std::ranges::all_of(key, [](QChar c) { return c.isLetterOrNumber() || QStringView(u"_ -/").contains(c); });
}

Pairs read_pairs(QStringView rest) {
    Pairs pairs;
    while (true) {
        const auto end = std::ranges::find_if(rest, [](QChar c) { return c == ':' || c == ','; });
        if (end == rest.end())
            return pairs;
        const QStringView key = QStringView(rest.begin(), end).trimmed();
        rest = QStringView(end + 1, rest.end());
        if (*end == ':' && is_key(key))
            pairs.insert(key.toString(), take_value(rest));
    }
}

void read_settings(const Pairs& pairs, PictureRecord& record) {
    const auto text = [&](const char* key) {
        const QString value = pairs.value(key);
        return value.isEmpty() ? std::nullopt : std::optional(value);
    };
    const auto whole = [&](const char* key) {
        const std::optional value = read_whole(pairs.value(key));
        return value && *value <= std::numeric_limits<int>::max() ? std::optional(int(*value)) : std::nullopt;
    };
    record.app_version = text("Version");
    record.seed = read_whole(pairs.value("Seed"));
    record.steps = whole("Steps");
    record.cfg = read_decimal(pairs.value("CFG scale"));
    record.clip_skip = whole("Clip skip").value_or(1);
    record.model = text("Model");
    if (const std::optional size = read_size(pairs.value("Size"))) {
        record.width = size->width();
        record.height = size->height();
    }

    record.sampler = text("Sampler");
    record.schedule = text("Schedule type");
    // The names that the engine knows are translated: first each alone, then together, which settles "Automatic".
    const std::optional<QString> none;
    for (const auto& [sampler, schedule] :
         {std::pair(none, record.schedule), {record.sampler, none}, {record.sampler, record.schedule}}) {
        try {
            const SamplingNames names = parse_sampling(sampler, schedule);
            if (!names.sampler.empty())
                record.sampler = to_qt(names.sampler);
            if (!names.schedule.empty())
                record.schedule = to_qt(names.schedule);
        } catch (const Error&) {
            continue; // A name that the engine lacks stays as written.
        }
    }
}

} // namespace

QString write_parameters(const PictureRecord& record) {
    QStringList pairs;
    const auto add = [&](const char* key, const QString& value) { pairs << key + (": " + quoted_if_needed(value)); };
    add("Steps", QString::number(record.steps.value()));
    add("Sampler", to_qt(find_sampler(record.sampler.value().toStdString()).label));
    add("Schedule type", to_qt(find_schedule(record.schedule.value().toStdString()).label));
    add("CFG scale", decimal_text(record.cfg.value()));
    add("Seed", QString::number(record.seed.value()));
    add("Size", QString("%1x%2").arg(record.width.value()).arg(record.height.value()));
    add("Model", record.model.value());
    if (record.clip_skip > 1)
        add("Clip skip", QString::number(*record.clip_skip));
    add("RNG", "CPU");
    add("Version", record.app.value() + ' ' + record.app_version.value());

    QStringList lines{record.prompt.value()};
    if (!record.negative.value().isEmpty())
        lines << negative_label + (' ' + *record.negative);
    return (lines << pairs.join(", ")).join('\n');
}

PictureRecord read_parameters(const QString& text) {
    // Fooocus and SwarmUI keep JSON under the same name.
    if (text.trimmed().isEmpty() || QJsonDocument::fromJson(text.toUtf8()).isObject())
        return {};

    PictureRecord record{.app = "A1111"};
    QStringList lines = text.trimmed().replace("\r\n", "\n").split('\n');
    if (const Pairs pairs = read_pairs(lines.last()); pairs.size() >= least_pairs) {
        read_settings(pairs, record);
        lines.removeLast();
    }

    QStringList prompt;
    QStringList negative;
    for (const QString& line : lines) {
        if (line.startsWith(negative_label))
            negative << line.sliced(negative_label.size());
        else
            (negative.isEmpty() ? prompt : negative) << line;
    }
    record.prompt = prompt.join('\n').trimmed();
    record.negative = negative.join('\n').trimmed();
    return record;
}

} // namespace tintype
