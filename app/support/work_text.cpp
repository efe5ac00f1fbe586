#include "app/support/work_text.h"

#include "app/support/numbers.h"
#include "app/support/text.h"

#include <QColor>
#include <QRegularExpression>

namespace tintype {
namespace {

/// Empty unless all are whole numbers up to `most`.
std::vector<int> numbers_between(const QString& text, const QString& separators, int most) {
    std::vector<int> numbers;
    for (const QString& part : text.trimmed().split(QRegularExpression(separators))) {
        const std::optional number = read_whole(part);
        if (!number || std::cmp_greater(*number, most))
            return {};
        numbers.push_back(int(*number));
    }
    return numbers;
}

} // namespace

std::optional<Margins> read_margins(const QString& text) {
    const std::vector sides = numbers_between(text, R"(\s*[,;]\s*|\s+)", Source::max_margin);
    if (sides.empty() || 4 % sides.size() != 0)
        return {};
    return Margins{sides[0], sides[1 % sides.size()], sides[2 % sides.size()], sides[3 % sides.size()]};
}

QString margins_text(const Margins& margins) {
    return QString("%1,%2,%3,%4").arg(margins.left).arg(margins.top).arg(margins.right).arg(margins.bottom);
}

std::optional<Control::Thresholds> read_thresholds(const QString& text) {
    const std::vector both = numbers_between(text, R"(\s*[-,;]\s*|\s+)", Control::Thresholds::most);
    return both.size() == 2 ? std::optional(Control::Thresholds{both[0], both[1]}) : std::nullopt;
}

QString thresholds_text(const Control::Thresholds& thresholds) {
    return QString("%1-%2").arg(thresholds.low).arg(thresholds.high);
}

std::optional<std::uint32_t> read_colour(const QString& text) {
    const QColor colour = QColor::fromString(text.trimmed());
    return colour.isValid() ? std::optional(colour.rgb() & RGB_MASK) : std::nullopt;
}

QString colour_text(std::uint32_t colour) {
    return QColor(colour).name();
}

std::filesystem::path upscaler_from_text(const QString& text) {
    const QString word = text.trimmed().toLower();
    return path_from_qt(word == lanczos_upscaler ? QString() : word == to_qt(Settings::latent_upscaler) ? word : text);
}

bool is_upscaler_file(const std::filesystem::path& upscaler) {
    return !upscaler.empty() && upscaler != Settings::latent_upscaler;
}

} // namespace tintype
