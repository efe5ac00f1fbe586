#include "app/support/numbers.h"

#include "app/support/text.h"
#include "render/pipeline/settings.h"

#include <QLocale>
#include <QRegularExpression>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

namespace tintype {
namespace {

constexpr double mebibyte = 1 << 20;

template <class Number>
std::optional<Number> read_number(QStringView text) {
    const QByteArray bytes = text.trimmed().toUtf8();
    Number value{};
    const auto [end, error] = std::from_chars(bytes.begin(), bytes.end(), value);
    return error == std::errc() && end == bytes.end() ? std::optional(value) : std::nullopt;
}

Error refusal(std::string_view name, QStringView text, const QString& wanted, std::string fix = {}) {
    constexpr qsizetype shown = 40;
    const QString value = text.size() > shown ? text.left(shown).toString() + "…" : text.toString();
    return bad_input(QString("%1 must be %2, not \"%3\".").arg(to_qt(name), wanted, value).toStdString(),
                     std::move(fix));
}

int side_below(int side) {
    return std::clamp(side - side % Settings::size_multiple, Settings::min_side, Settings::max_side);
}

QSize size_below(QSize size, int margin) {
    const QSize bounded = size.boundedTo({Settings::max_side, Settings::max_side});
    return {side_below(bounded.width() + margin), side_below(bounded.height() + margin)};
}

std::string size_text(QSize size) {
    return std::to_string(size.width()) + 'x' + std::to_string(size.height());
}

} // namespace

std::optional<std::uint64_t> read_whole(QStringView text) {
    return read_number<std::uint64_t>(text);
}

std::optional<double> read_decimal(QStringView text) {
    bool is_number = false;
    const double value = text.toDouble(&is_number);
    return is_number && std::isfinite(value) && !text.trimmed().startsWith(u'+') ? std::optional(value) : std::nullopt;
}

std::optional<QSize> read_size(QStringView text) {
    const QStringList sides = text.toString().split(QRegularExpression("[xX×*]"));
    if (sides.size() != 2)
        return {};
    const std::optional width = read_number<int>(sides[0]);
    const std::optional height = read_number<int>(sides[1]);
    return width >= 0 && height >= 0 ? std::optional(QSize(*width, *height)) : std::nullopt;
}

int parse_whole(std::string_view name, QStringView text, int least, int most) {
    const std::optional value = read_number<int>(text);
    if (!value || *value < least || *value > most)
        throw refusal(name, text, QString("a whole number from %1 to %2").arg(least).arg(most));
    return *value;
}

double parse_decimal(std::string_view name, QStringView text, double least, double most) {
    const std::optional value = read_decimal(text);
    if (!value || *value < least || *value > most)
        throw refusal(name, text, QString("a number from %1 to %2").arg(least).arg(most),
                      text.contains(',') ? "Write decimals with a point, as in 7.5." : "");
    return *value;
}

std::uint64_t parse_seed(std::string_view name, QStringView text) {
    if (const std::optional seed = read_whole(text))
        return *seed;
    throw refusal(name, text, QString("a whole number from 0 to %1").arg(std::numeric_limits<std::uint64_t>::max()),
                  "For a random seed, give none.");
}

QSize parse_size(std::string_view name, QStringView text) {
    const std::optional size = read_size(text);
    if (!size)
        throw refusal(name, text, "a width and a height in pixels, such as 512x768");
    const QSize below = size_below(*size, 0);
    const QSize above = size_below(*size, Settings::size_multiple - 1);
    if (below == *size)
        return *size;
    throw refusal(name, text,
                  QString("multiples of %1 from %2 to %3")
                      .arg(Settings::size_multiple)
                      .arg(Settings::min_side)
                      .arg(Settings::max_side),
                  below == above ? "The nearest size is " + size_text(below) + '.'
                                 : "The nearest sizes are " + size_text(below) + " and " + size_text(above) + '.');
}

int parse_side(std::string_view name, QStringView text) {
    const int side = parse_whole(name, text, Settings::min_side, Settings::max_side);
    if (const int below = side_below(side); below != side)
        throw refusal(name, text, QString("a multiple of %1").arg(Settings::size_multiple),
                      QString("Use %1 or %2.").arg(below).arg(below + Settings::size_multiple).toStdString());
    return side;
}

std::uint64_t parse_bytes(std::string_view name, QStringView text) {
    const QRegularExpression pattern("^([0-9.]+) *(?:([KMGT])I?)?B?$");
    const QRegularExpressionMatch match = pattern.match(text.trimmed().toString().toUpper());
    const int unit = int(QStringList{"", "K", "M", "G", "T"}.indexOf(match.captured(2)));
    const double bytes = std::ldexp(read_decimal(match.captured(1)).value_or(0), 10 * unit);
    if (bytes < mebibyte || bytes > std::ldexp(1, 50))
        throw refusal(name, text, "an amount from 1M to 1024T, such as 4G, 1.5G or 512M");
    return static_cast<std::uint64_t>(bytes);
}

QString plain_decimal(QString cell) {
    return cell.count(u',') == 1 && !cell.contains(u'.') ? cell.replace(u',', u'.') : cell;
}

QString plain_whole(QString cell) {
    static const QRegularExpression zero_fraction(R"(^(\d+)[.,](?!000$)0+$)");
    static const QRegularExpression grouped(R"(^[1-9]\d{0,2}(?![.,]000$)([.,'’\p{Zs}])\d{3}(\1\d{3})*$)");
    if (read_whole(cell))
        return cell;
    if (const QRegularExpressionMatch match = grouped.match(cell); match.hasMatch())
        return cell.remove(match.captured(1));
    return cell.replace(zero_fraction, "\\1");
}

QSize nearest_size(QSize size, int multiple) {
    const auto nearest = [multiple](int side) {
        return (std::clamp(side, multiple, Settings::max_side) + multiple / 2) / multiple * multiple;
    };
    return {nearest(size.width()), nearest(size.height())};
}

QString decimal_text(double value) {
    return QString::number(value, 'f', QLocale::FloatingPointShortest);
}

QString bytes_text(std::uint64_t bytes) {
    const double megabytes = static_cast<double>(bytes) / mebibyte;
    return megabytes < 1000 ? QString::number(megabytes, 'f', 0) + " MB"
                            : QString::number(megabytes / 1024, 'f', 1) + " GB";
}

} // namespace tintype
