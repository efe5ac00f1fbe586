#include "app/support/work_fields.h"

#include "app/support/numbers.h"
#include "app/support/text.h"
#include "app/support/work_text.h"
#include "render/weights/controlnets.h"

#include <QCoreApplication>

namespace tintype {
namespace {

using enum SettingField::Kind;

Error unreadable_value(std::string_view called, const QString& text, const char* fix) {
    return bad_input(std::string(called) + " cannot be " + in_quotes(text.left(40).toStdString()) + '.', fix);
}

std::optional<bool> read_switch(const QString& text) {
    const qsizetype place =
        QStringList{"no", "yes", "off", "on", "false", "true", "0", "1"}.indexOf(text.trimmed().toLower());
    return place < 0 ? std::nullopt : std::optional(place % 2 == 1);
}

/// Empty for "none".
std::filesystem::path typed_picture(std::string_view called, const QString& text) {
    if (text.trimmed().isEmpty())
        throw bad_input(std::string(called) + " is empty.", "Give the path of a picture.");
    return text.trimmed().compare(to_qt(no_file), Qt::CaseInsensitive) == 0 ? std::filesystem::path()
                                                                            : path_from_qt(text);
}

// A value is reached from the settings through a chain of members.
template <auto... Way>
auto& reached(auto& settings) {
    return (settings.*....*Way);
}

template <int Least, int Most, auto... Way>
void set_number(std::string_view called, const QString& text, Settings& settings) {
    if constexpr (auto& value = reached<Way...>(settings); std::is_same_v<decltype(value), int&>)
        value = parse_whole(called, text, Least, Most);
    else
        value = parse_decimal(called, text, Least, Most);
}

template <auto... Way>
QString show_number(const Settings& settings) {
    return decimal_text(reached<Way...>(settings));
}

template <auto Member>
void set_picture(std::string_view called, const QString& text, Settings& settings) {
    settings.source.*Member = typed_picture(called, text);
}

template <auto Member>
QString show_picture(const Settings& settings) {
    return path_to_qt((settings.source.*Member).filename());
}

void set_margins(std::string_view called, const QString& text, Settings& settings) {
    if (!read_margins(text))
        throw unreadable_value(called, text,
                               "Give up to 4096 pixels for all sides, or for each, as in 0,0,256,0 for the right.");
    settings.source.margins = *read_margins(text);
}

void set_background(std::string_view called, const QString& text, Settings& settings) {
    if (!read_colour(text))
        throw unreadable_value(called, text, "Give a colour such as white, black or #808080.");
    settings.source.background = *read_colour(text);
}

void add_reference(std::string_view called, const QString& text, Settings& settings) {
    if (std::filesystem::path picture = typed_picture(called, text); !picture.empty())
        settings.references.push_back(std::move(picture));
    else
        settings.references.clear();
}

QString show_references(const Settings& settings) {
    QStringList names;
    for (const std::filesystem::path& picture : settings.references)
        names << path_to_qt(picture.filename());
    return names.join(", ");
}

/// The first that has none yet, so that ControlNets and their pictures pair up in whatever order they are given.
Control& control_lacking(Settings& settings, std::filesystem::path Control::* member) {
    std::vector<Control>& controls = settings.parts.controls;
    const auto found = std::ranges::find(controls, std::filesystem::path(), member);
    if (found != controls.end())
        return *found;
    return controls.empty() || member == &Control::file ? controls.emplace_back() : controls.back();
}

Control& last_control(std::string_view called, Settings& settings) {
    if (settings.parts.controls.empty())
        throw bad_input(std::string(called) + " has no ControlNet to apply to.", "Put one before it.");
    return settings.parts.controls.back();
}

void add_control(std::string_view called, const QString& text, Settings& settings) {
    if (text.trimmed().isEmpty())
        throw bad_input(std::string(called) + " is empty.", "Give a path, or a name from the library.");
    if (path_from_qt(text) == no_file)
        std::erase_if(settings.parts.controls, [](const Control& control) { return !control.file.empty(); });
    control_lacking(settings, &Control::file).file = path_from_qt(text);
}

template <auto Member, int Most>
void set_control_number(std::string_view called, const QString& text, Settings& settings) {
    last_control(called, settings).*Member = parse_decimal(called, text, 0, Most);
}

void set_edges(std::string_view called, const QString& text, Settings& settings) {
    const std::optional on = read_switch(text);
    if (!on && !read_thresholds(text))
        throw unreadable_value(called, text, "Use yes, no, or two thresholds up to 2040, such as 100-200.");
    last_control(called, settings).edges = on == true ? Control::Thresholds() : read_thresholds(text);
}

QStringList control_mode_names() {
    QStringList names;
    for (const std::string_view name : control_modes())
        names << to_qt(name);
    return names;
}

void set_control_mode(std::string_view called, const QString& text, Settings& settings) {
    const auto found =
        std::ranges::find(control_modes(), name_key(text), [](auto name) { return name_key(to_qt(name)); });
    if (found == control_modes().end())
        throw unreadable_value(called, text, qPrintable("Choose one of: " + control_mode_names().join(", ") + '.'));
    last_control(called, settings).mode = *found;
}

template <auto Member>
QString show_controls(const Settings& settings) {
    QStringList all;
    for (const Control& control : settings.parts.controls) {
        if constexpr (const auto& value = control.*Member; requires { value.filename(); })
            all << path_to_qt(value.filename());
        else if constexpr (requires { value.has_value(); })
            all << (value ? thresholds_text(*value) : "no");
        else if constexpr (requires { value.empty(); })
            all << to_qt(value);
        else
            all << decimal_text(value);
    }
    return all.join(", ");
}

constexpr auto in_source = &Settings::source;
constexpr auto in_hires = &Settings::hires;

constexpr SettingField work_settings[] = {
    {"image", QT_TRANSLATE_NOOP("Settings", "Picture to start from"), file,
     "A picture to start from, or a folder of them", "a.png, b.jpg", set_picture<&Source::image>,
     show_picture<&Source::image>},
    {"strength", QT_TRANSLATE_NOOP("Settings", "Strength"), decimal,
     "How much of --image changes, from 0 to 1 [0.6; 1 with --extend]", "0.3-0.9 (+0.2)",
     set_number<0, 1, in_source, &Source::strength>, show_number<in_source, &Source::strength>},
    {"mask", QT_TRANSLATE_NOOP("Settings", "Mask"), file,
     "White is repainted; for a folder of pictures, a folder of masks of the same names", "a.png, b.png",
     set_picture<&Source::mask>, show_picture<&Source::mask>},
    {"feather", QT_TRANSLATE_NOOP("Settings", "Feather"), whole,
     "How many pixels outside the mask the change fades out [16]", "0, 16, 32",
     set_number<0, Source::max_feather, in_source, &Source::feather>, show_number<in_source, &Source::feather>},
    {"only-masked", QT_TRANSLATE_NOOP("Settings", "Only the masked area"), named,
     "yes: draw only the mask's surroundings, at --size [no]", "no, yes",
     [](std::string_view called, const QString& text, Settings& s) {
         s.source.only_masked = parse_switch(called, text);
     },
     [](const Settings& s) { return QString(s.source.only_masked ? "yes" : "no"); }},
    {"extend", QT_TRANSLATE_NOOP("Settings", "Margins"), text, "Pixels to add and paint: N, or LEFT,TOP,RIGHT,BOTTOM",
     "64, 128", set_margins, [](const Settings& s) { return margins_text(s.source.margins); }},
    {"background", QT_TRANSLATE_NOOP("Settings", "Background"), named, "The colour behind transparent pictures [white]",
     "white, black, #808080", set_background, [](const Settings& s) { return colour_text(s.source.background); }},
    {"reference", QT_TRANSLATE_NOOP("Settings", "Reference picture"), file,
     "A picture that the prompt speaks of, for FLUX.2 klein; may be repeated", "a.png, b.jpg", add_reference,
     show_references, nullptr, true},
    {"hires", QT_TRANSLATE_NOOP("Settings", "Hires scale"), decimal,
     "Enlarge by 1 to 4, and draw over that again [1: no second pass]", "1, 1.5, 2",
     set_number<1, int(Hires::max_scale), in_hires, &Hires::scale>, show_number<in_hires, &Hires::scale>},
    {"hires-strength", QT_TRANSLATE_NOOP("Settings", "Hires strength"), decimal, "0 to 1 [0.5]", "0.3-0.7 (+0.1)",
     set_number<0, 1, in_hires, &Hires::strength>, show_number<in_hires, &Hires::strength>},
    {"hires-steps", QT_TRANSLATE_NOOP("Settings", "Hires steps"), whole, "[0: as --steps]", "5, 10, 20",
     set_number<0, Settings::max_steps, in_hires, &Hires::steps>, show_number<in_hires, &Hires::steps>},
    {"upscaler", QT_TRANSLATE_NOOP("Settings", "Upscaler"), file,
     "What enlarges for --hires and --image: lanczos, latent, or a model's path or name [lanczos]",
     "lanczos, latent, RealESRGAN_x4plus",
     [](std::string_view, const QString& typed, Settings& s) { s.upscaler = upscaler_from_text(typed); },
     [](const Settings& s) {
         return s.upscaler.empty() ? lanczos_upscaler.toString() : path_to_qt(s.upscaler.filename());
     },
     nullptr, false, "upscaler"},
    {"tile", QT_TRANSLATE_NOOP("Settings", "Tile side"), whole, "Draw in overlapping tiles of this side [0: whole]",
     "512, 768", set_number<0, Settings::max_side, &Settings::tile>, show_number<&Settings::tile>},
    {"dpi", QT_TRANSLATE_NOOP("Settings", "DPI"), whole, "Mark the file for printing, with an sRGB profile [0: no]",
     "150, 300", set_number<0, Settings::max_dpi, &Settings::dpi>, show_number<&Settings::dpi>},
    {"control", QT_TRANSLATE_NOOP("Settings", "ControlNet"), file,
     "A ControlNet's path or name; may be repeated, each with the flags below after it", "canny, lineart", add_control,
     show_controls<&Control::file>, nullptr, true, "controlnet"},
    {"control-image", QT_TRANSLATE_NOOP("Settings", "Control picture"), file, "The picture that it follows [--image]",
     "a.png, b.png",
     [](std::string_view called, const QString& typed, Settings& s) {
         control_lacking(s, &Control::picture).picture = typed_picture(called, typed);
     },
     show_controls<&Control::picture>, nullptr, true},
    {"control-canny", QT_TRANSLATE_NOOP("Settings", "Canny edges"), named,
     "yes, or thresholds such as 100-200: follow that picture's edges [no]", "50-100, 100-200", set_edges,
     show_controls<&Control::edges>, nullptr, true},
    {"control-mode", QT_TRANSLATE_NOOP("Settings", "Control mode"), named,
     "For a union: pose, depth, soft-edges, lines, normals, segments, tile or repaint", "lines, soft-edges",
     set_control_mode, show_controls<&Control::mode>, control_mode_names, true},
    {"control-strength", QT_TRANSLATE_NOOP("Settings", "Control strength"), decimal, "0 to 4 [1]", "0-1 (+0.25)",
     set_control_number<&Control::strength, int(Control::max_strength)>, show_controls<&Control::strength>, nullptr,
     true},
    {"control-start", QT_TRANSLATE_NOOP("Settings", "Control start"), decimal,
     "The share of the steps before it steers [0]", "0, 0.2", set_control_number<&Control::start, 1>,
     show_controls<&Control::start>, nullptr, true},
    {"control-end", QT_TRANSLATE_NOOP("Settings", "Control end"), decimal, "The share after which it stops [1]",
     "0.4-1 (+0.2)", set_control_number<&Control::end, 1>, show_controls<&Control::end>, nullptr, true},
};

} // namespace

bool parse_switch(std::string_view called, const QString& text) {
    if (const std::optional on = read_switch(text))
        return *on;
    throw unreadable_value(called, text, "Use yes or no.");
}

std::span<const SettingField> work_fields() {
    return work_settings;
}

} // namespace tintype
