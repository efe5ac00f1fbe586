#include "app/pictures/file_names.h"

#include "app/pictures/format.h"
#include "app/support/numbers.h"
#include "app/support/text.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace tintype {
namespace {

constexpr qsizetype max_pattern_length = 200;
constexpr qsizetype max_subfolders = 4;
constexpr qsizetype max_field_bytes = 48;
/// Leaves room for a number and an extension within 143 bytes, the limit of an encrypted home folder.
constexpr qsizetype max_part_bytes = 128;

const QRegularExpression field_syntax(R"(\{\s*([^{}]*?)\s*\})");
const QRegularExpression folder_separator(R"([/\\])");
const QRegularExpression unsafe_in_names(R"([<>:"|?*\p{Cc}])");

QString name_words(QString text, const char* otherwise) {
    static const QRegularExpression gaps(R"([^\p{L}\p{M}\p{N}]+)");
    text = text.toLower().replace(gaps, " ");
    text = cut_to_bytes(text.trimmed(), max_field_bytes).trimmed().replace(' ', '-');
    return text.isEmpty() ? otherwise : text;
}

QList<std::pair<QString, QString>> name_values(const PictureRecord& record, const QDateTime& time) {
    QString seed = QString::number(record.seed.value_or(0));
    if (record.variation_strength > 0)
        seed += "-v" + QString::number(record.variation_seed.value_or(0));
    return {{"prompt", name_words(record.prompt.value_or(""), "picture")},
            {"seed", seed},
            {"image", name_words(record.parent ? QFileInfo(record.parent->name).completeBaseName() : "", "new")},
            {"model", name_words(record.model.value_or(""), "model")},
            {"date", time.date().toString(Qt::ISODate)},
            {"time", time.time().toString(Qt::ISODate).replace(':', '-')},
            {"size", QString("%1x%2").arg(record.width.value_or(0)).arg(record.height.value_or(0))},
            {"steps", QString::number(record.steps.value_or(0))},
            {"cfg", decimal_text(record.cfg.value_or(0))},
            {"sampler", name_words(record.sampler.value_or(""), "sampler")},
            {"schedule", name_words(record.schedule.value_or(""), "schedule")}};
}

const char* usual_pattern(const PictureRecord& record) {
    return !record.parent ? default_name_pattern : record.denoise == 0.0 ? "{image}-{size}" : "{image}-{prompt}-{seed}";
}

/// One folder's or file's name; empty if nothing of it is left.
QString safe_name_part(QString part) {
    // A leading dot would hide the file or lead out of the folder, and Windows drops trailing dots and spaces.
    static const QRegularExpression edges(R"(^[. ]+|[. ]+$)");
    static const QRegularExpression device(R"(^(con|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\.|$))",
                                           QRegularExpression::CaseInsensitiveOption);
    part = cut_to_bytes(part.replace(unsafe_in_names, "-"), max_part_bytes).remove(edges);
    return part.contains(device) ? '_' + part : part;
}

void check_name_pattern(const QString& pattern) {
    const auto refuse = [](const QString& fault, const QString& fix) {
        throw bad_input("The pattern for file names " + fault.toStdString() + '.', fix.toStdString());
    };
    if (pattern.size() > max_pattern_length)
        refuse("is too long", QString("Use at most %1 characters.").arg(max_pattern_length));
    for (const QRegularExpressionMatch& field : field_syntax.globalMatch(pattern))
        if (!name_fields().contains('{' + field.captured(1) + '}', Qt::CaseInsensitive))
            refuse("has an unknown field, " + field.captured(), "Use " + name_fields().join(' ') + '.');
    const QString literal = QString(pattern).replace(field_syntax, "x");
    if (literal.contains('{') || literal.contains('}'))
        refuse("has a brace without its partner", "Write fields like this: {seed}");
    if (const QRegularExpressionMatch sign = unsafe_in_names.match(literal); sign.hasMatch())
        refuse("has a sign that some disks refuse: " + sign.captured(), R"(Leave out < > : " | ? and *.)");
    const QStringList parts = literal.split(folder_separator);
    if (parts.size() > max_subfolders + 1)
        refuse("has too many folders", QString("Use at most %1.").arg(max_subfolders));
    for (const QString& part : parts)
        if (part.trimmed().isEmpty() || part.trimmed().startsWith('.'))
            refuse("has a name that is empty or starts with a dot",
                   "Name folders within the pictures folder, and then the file: {date}/{prompt}-{seed}");
    if (parts.last().contains('.') && format_of_extension(parts.last().section('.', -1)))
        refuse("ends in an extension", "Leave it out, since the format adds its own.");
}

} // namespace

QStringList name_fields() {
    QStringList fields;
    for (const auto& [name, value] : name_values({}, {}))
        fields << '{' + name + '}';
    return fields;
}

QString name_from_pattern(const QString& pattern, const PictureRecord& record, const QDateTime& time) {
    QString name = pattern.trimmed().isEmpty() ? usual_pattern(record) : pattern.left(max_pattern_length);
    name.replace(field_syntax, R"({\1})");
    for (const auto& [field, value] : name_values(record, time))
        name.replace('{' + field + '}', value, Qt::CaseInsensitive);

    QStringList parts;
    for (const QString& part : name.split(folder_separator))
        parts << safe_name_part(part);
    parts.removeAll("");
    return parts.isEmpty() ? default_stem(record) : parts.last(std::min(parts.size(), max_subfolders + 1)).join('/');
}

QString example_name(const QString& pattern) {
    if (!pattern.trimmed().isEmpty())
        check_name_pattern(pattern.trimmed());
    const PictureRecord sample = record_of({.prompt = "A red fox in snow", .seed = 1234}, "starter");
    return name_from_pattern(pattern, sample, QDateTime::currentDateTime());
}

QString default_stem(const PictureRecord& record) {
    return name_from_pattern({}, record, {});
}

QString cut_to_bytes(const QString& text, qsizetype limit) {
    const QByteArray bytes = text.toUtf8();
    if (bytes.size() <= limit)
        return text;
    while ((bytes[limit] & 0xc0) == 0x80)
        --limit;
    return QString::fromUtf8(bytes.first(limit));
}

} // namespace tintype
