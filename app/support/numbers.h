#pragma once

#include <QSize>
#include <QString>

#include <cstdint>
#include <optional>
#include <string_view>

// Numbers as people type them, the same in every locale. Spaces around a number are allowed; nothing else is.
namespace tintype {

std::optional<std::uint64_t> read_whole(QStringView text);
/// Finite, with a point for decimals.
std::optional<double> read_decimal(QStringView text);
/// "512x768", also with "X", "×" or "*".
std::optional<QSize> read_size(QStringView text);

// These throw bad_input, which calls the value by `name` and says what would do.

int parse_whole(std::string_view name, QStringView text, int least, int most);
double parse_decimal(std::string_view name, QStringView text, double least, double most);
std::uint64_t parse_seed(std::string_view name, QStringView text);
/// Refuses, and never changes, a size that the engine cannot draw.
QSize parse_size(std::string_view name, QStringView text);
int parse_side(std::string_view name, QStringView text);
/// "4G", "1.5 GB", "512MiB": all powers of 1024. A bare number counts bytes.
std::uint64_t parse_bytes(std::string_view name, QStringView text);

/// A spreadsheet's cell as the functions above read it: "7,5" is 7.5, and among whole numbers "20.0" is 20 and
/// "1,234,567" is 1234567. Anything else, such as the ambiguous "1.000", is returned as it is.
QString plain_decimal(QString cell);
QString plain_whole(QString cell);

/// The closest size that the engine can draw, with sides that are multiples of `multiple`, itself one of 8.
QSize nearest_size(QSize size, int multiple = 8);

/// The shortest text that reads back as the same number.
QString decimal_text(double value);
/// "512 MB", "4.2 GB", in powers of 1024.
QString bytes_text(std::uint64_t bytes);

} // namespace tintype
