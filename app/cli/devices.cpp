#include "app/cli/commands.h"

#include "app/cli/console.h"
#include "app/devices/device_list.h"
#include "app/devices/device_text.h"
#include "app/support/numbers.h"
#include "app/support/text.h"

#include <QEventLoop>
#include <QJsonArray>

namespace tintype::cli {
namespace {

constexpr const char* override_note =
    "The device is the one chosen on the window's Devices page; --backend auto lets Tintype choose.";

/// Sends one request to a worker of its own, and returns the answer or throws.
template <class Answer>
Answer ask(const message::Request& request) {
    WorkerClient worker;
    QEventLoop loop;
    message::Reply last;
    worker.send(&loop, request, [&](const message::Reply& reply) {
        last = reply;
        if (const auto* notice = std::get_if<message::Notice>(&reply))
            say(notice->text);
        if (message::is_final(reply))
            loop.quit();
    });
    const InterruptWatch watch([&] { worker.cancel(&loop); });
    loop.exec();
    if (const auto* failed = std::get_if<message::Failed>(&last))
        throw to_error(*failed);
    return std::get<Answer>(last);
}

DeviceChoice choice_by_flags(const Arguments& arguments) {
    const QStringList backends{"auto", "cuda", "hip", "vulkan", "cpu"};
    const QString backend = to_qt(arguments.backend.value_or("auto")).toLower();
    if (!backends.contains(backend))
        throw bad_input("There is no backend " + in_quotes(*arguments.backend) + '.',
                        "Choose one of: " + backends.join(", ").toStdString() + '.');
    return {backend.toStdString(), arguments.device.value_or(""),
            arguments.memory_limit ? parse_bytes("--memory-limit", to_qt(*arguments.memory_limit)) : 0};
}

QString stored_override(const Arguments& arguments) {
    return arguments.backend || arguments.device ? QString() : load_preferences().device;
}

/// The override picks from the whole list, so that the others show even if it is gone.
DeviceOverview find_devices(const Arguments& arguments, bool test_again) {
    auto overview = ask<DeviceOverview>(message::ListDevices{choice_by_flags(arguments), test_again});
    if (const QString key = stored_override(arguments); !key.isEmpty()) {
        const DeviceEntry* device = usable_device(overview, key);
        overview.chosen = device ? device->id : "";
        if (device)
            say(override_note);
        else
            overview.advice.push_back(
                {DeviceList::goneText().toStdString(), "Choose Automatic there, or add --backend auto to commands."});
    }
    return overview;
}

QJsonValue text_or_null(const std::string& text) {
    return text.empty() ? QJsonValue() : to_qt(text);
}

QJsonValue tflops_or_null(double flops_per_second) {
    return flops_per_second > 0 ? flops_per_second / 1e12 : QJsonValue();
}

QJsonObject device_json(const DeviceEntry& device) {
    QJsonArray tiers;
    for (const TierVerdict& tier : device.tiers)
        tiers << QJsonObject{{"name", to_qt(tier.name)},
                             {"passed", tier.passed()},
                             {"fault", text_or_null(tier.fault)},
                             {"tflops", tflops_or_null(tier.flops_per_second)}};
    return {{"id", to_qt(device.id)},
            {"key", to_qt(device.key)},
            {"card", to_qt(device.card)},
            {"backend", to_qt(device.backend)},
            {"name", to_qt(device.name)},
            {"kind", to_qt(device.kind)},
            {"driver", text_or_null(device.driver)},
            {"usable", device.usable},
            {"reason", to_qt(device.reason)},
            {"memory_bytes", static_cast<qint64>(device.memory_bytes)},
            {"shared_bytes", static_cast<qint64>(device.shared_bytes)},
            {"tier", text_or_null(device.tier)},
            {"tflops", tflops_or_null(device.flops_per_second)},
            {"tiers", tiers}};
}

QJsonObject overview_json(const DeviceOverview& overview) {
    QJsonArray devices;
    for (const DeviceEntry& device : overview.devices)
        devices << device_json(device);
    QJsonArray advice;
    for (const auto& [problem, fix, command] : overview.advice)
        advice << QJsonObject{
            {"problem", to_qt(problem)}, {"fix", text_or_null(fix)}, {"command", text_or_null(command)}};
    QJsonArray hardware;
    for (const Hardware& card : overview.hardware)
        hardware << QJsonObject{{"name", to_qt(card.name)},
                                {"target", text_or_null(card.target)},
                                {"pci_address", text_or_null(card.pci_address)},
                                {"memory_mhz", card.memory_mhz > 0 ? card.memory_mhz : QJsonValue()},
                                {"bytes_per_second", card.bytes_per_second > 0 ? card.bytes_per_second : QJsonValue()}};
    return {
        {"chosen", text_or_null(overview.chosen)}, {"devices", devices}, {"advice", advice}, {"hardware", hardware}};
}

QStringList diagnosis(const DeviceOverview& overview) {
    QStringList lines = hardware_lines(overview);
    for (const Card card : cards_of(overview)) {
        lines << card_title(card);
        for (const DeviceEntry& device : card)
            lines << "  " + backend_title(device.backend) + (device.usable ? " works. " : " cannot be used. ") +
                         to_qt(device.reason);
    }
    const DeviceEntry* chosen = chosen_device(overview);
    lines << "" << (chosen ? "Tintype draws on " + device_title(*chosen) + '.' : "Tintype has no device to draw on.");
    if (chosen && overview.advice.empty())
        lines << "Nothing is wrong.";
    return lines + advice_lines(overview.advice);
}

} // namespace

DeviceChoice device_choice(const Arguments& arguments) {
    DeviceChoice choice = choice_by_flags(arguments);
    if (const QString key = stored_override(arguments); !key.isEmpty()) {
        choice.device = key.toStdString();
        say(override_note);
    }
    return choice;
}

int devices(const Arguments& arguments) {
    const DeviceOverview overview = find_devices(arguments, arguments.test_again);
    if (arguments.json)
        print(overview_json(overview));
    else
        print((overview_lines(overview) + advice_lines(overview.advice)).join('\n'));
    return 0;
}

int doctor(const Arguments& arguments) {
    const DeviceOverview overview = find_devices(arguments, true);
    if (arguments.json)
        print(overview_json(overview));
    else
        print(diagnosis(overview).join('\n'));
    return 0;
}

int bench(const Arguments& arguments) {
    const auto result = ask<message::Benchmark>(
        message::Bench{*arguments.bench_case, device_choice(arguments), arguments.bench_weights.value_or("")});
    const auto ms = [](double milliseconds) { return QString::number(milliseconds, 'f', 2); };
    QJsonObject fields{{"case", to_qt(result.name)},
                       {"backend", to_qt(result.backend)},
                       {"device", to_qt(result.device_name)},
                       {"ms", result.milliseconds},
                       {"peak_bytes", static_cast<qint64>(result.peak_bytes)},
                       {"forecast_ms", result.forecast_milliseconds},
                       {"forecast_peak_bytes", static_cast<qint64>(result.forecast_peak_bytes)}};
    QStringList lines{QString("%1 on %2 (%3): %4 ms, peak %5")
                          .arg(to_qt(result.name), to_qt(result.device_name), to_qt(result.backend),
                               ms(result.milliseconds), bytes_text(result.peak_bytes)),
                      QString("Forecast: %1 ms, peak %2")
                          .arg(ms(result.forecast_milliseconds), bytes_text(result.forecast_peak_bytes))};
    if (result.copy_milliseconds > 0) {
        fields["compute_ms"] = result.compute_milliseconds;
        fields["copy_ms"] = result.copy_milliseconds;
        lines << QString("Streamed: its ops alone take %1 ms, and its copies alone %2 ms")
                     .arg(ms(result.compute_milliseconds), ms(result.copy_milliseconds));
    }
    arguments.json ? print(fields) : print(lines.join('\n'));
    return 0;
}

} // namespace tintype::cli
