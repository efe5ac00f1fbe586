#include "app/cli/commands.h"

#include "app/cli/console.h"
#include "app/support/numbers.h"
#include "app/support/text.h"
#include "app/worker/worker_client.h"

#include <QEventLoop>
#include <QJsonArray>

namespace tintype::cli {
namespace {

/// Sends one request to a worker of its own, and returns the answer or throws.
template <class Answer>
Answer ask(const message::Request& request) {
    WorkerClient worker;
    QEventLoop loop;
    message::Reply last;
    worker.send(request, [&](const message::Reply& reply) {
        last = reply;
        if (std::holds_alternative<Answer>(reply) || std::holds_alternative<message::Failed>(reply))
            loop.quit();
    });
    const InterruptWatch watch([&] { worker.cancel(); });
    loop.exec();
    if (const auto* failed = std::get_if<message::Failed>(&last))
        throw to_error(*failed);
    return std::get<Answer>(last);
}

QJsonObject device_json(const message::DeviceEntry& device) {
    return {{"id", to_qt(device.id)},     {"backend", to_qt(device.backend)}, {"name", to_qt(device.name)},
            {"kind", to_qt(device.kind)}, {"usable", device.usable},          {"reason", to_qt(device.reason)}};
}

} // namespace

message::DeviceChoice device_choice(const Arguments& arguments) {
    const QStringList backends{"auto", "cuda", "hip", "vulkan", "cpu"};
    const QString backend = to_qt(arguments.backend.value_or("auto")).toLower();
    if (!backends.contains(backend))
        throw bad_input("There is no backend " + in_quotes(*arguments.backend) + '.',
                        "Choose one of: " + backends.join(", ").toStdString() + '.');
    return {backend.toStdString(), arguments.device.value_or(""),
            arguments.memory_limit ? parse_bytes("--memory-limit", to_qt(*arguments.memory_limit)) : 0};
}

int devices(const Arguments& arguments) {
    const auto found = ask<message::Devices>(message::ListDevices{device_choice(arguments)});
    if (arguments.json) {
        QJsonArray list;
        for (const message::DeviceEntry& device : found.devices)
            list << device_json(device);
        print(QJsonObject{{"chosen", found.chosen.empty() ? QJsonValue() : to_qt(found.chosen)}, {"devices", list}});
        return 0;
    }
    for (const message::DeviceEntry& device : found.devices) {
        const char* verdict = device.id == found.chosen ? "chosen" : device.usable ? "usable" : "not usable";
        const QString memory = device.memory_bytes ? ", " + bytes_text(device.memory_bytes) : "";
        print(to_qt(device.id).leftJustified(9) + ' ' + to_qt(device.name) + memory + " (" + verdict + ')');
        print(QString(10, ' ') + to_qt(device.reason));
    }
    return 0;
}

int bench(const Arguments& arguments) {
    const auto result = ask<message::Benchmark>(message::Bench{*arguments.bench_case, device_choice(arguments)});
    if (arguments.json)
        print(QJsonObject{{"case", to_qt(result.name)},
                          {"backend", to_qt(result.backend)},
                          {"device", to_qt(result.device_name)},
                          {"ms", result.milliseconds},
                          {"peak_bytes", static_cast<qint64>(result.peak_bytes)}});
    else
        print(QString("%1 on %2 (%3): %4 ms, peak %5")
                  .arg(to_qt(result.name), to_qt(result.device_name), to_qt(result.backend),
                       QString::number(result.milliseconds, 'f', 2), bytes_text(result.peak_bytes)));
    return 0;
}

} // namespace tintype::cli
