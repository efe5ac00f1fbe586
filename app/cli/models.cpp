#include "app/cli/commands.h"

#include "app/cli/console.h"
#include "app/devices/device_list.h"
#include "app/devices/device_text.h"
#include "app/downloads/fetch.h"
#include "app/downloads/lookup.h"
#include "app/downloads/outlook.h"
#include "app/support/text.h"
#include "backends/platform/terminal.h"

#include <QEventLoop>
#include <QJsonArray>
#include <QRegularExpression>

namespace tintype::cli {
namespace {

constexpr const char* models_usage =
    "Write `tintype models`, `tintype models fetch ID|LINK...` or `tintype models token huggingface|civitai`.";

/// Runs blocking work on another thread, so that Ctrl+C can stop it.
template <class Work>
auto interruptibly(const Work& work) {
    std::stop_source stop;
    std::optional<decltype(work(stop.get_token()))> result;
    std::optional<Error> error;
    QEventLoop loop;
    const InterruptWatch watch([&] { stop.request_stop(); });
    Background background;
    background.run([&] { return work(stop.get_token()); },
                   [&](const auto& outcome) {
                       result = outcome;
                       loop.quit();
                   },
                   [&](const Error& thrown) {
                       error = thrown;
                       loop.quit();
                   });
    loop.exec();
    if (error)
        throw Error(*error);
    return *result;
}

/// The device that would draw, by the verdicts that are kept. Empty if it has not been tested.
std::optional<DeviceEntry> tested_device(WorkerClient& worker, const DeviceChoice& choice) {
    QEventLoop loop;
    std::optional<DeviceEntry> found;
    worker.send(&loop, message::ListDevices{.choice = choice, .known_only = true}, [&](const message::Reply& reply) {
        const auto* overview = std::get_if<DeviceOverview>(&reply);
        if (const DeviceEntry* device = overview ? chosen_device(*overview) : nullptr)
            found = *device;
        if (message::is_final(reply))
            loop.quit();
    });
    loop.exec();
    return found && found->flops_per_second > 0 ? found : std::nullopt;
}

QJsonValue unless_empty(const QString& text) {
    return text.isEmpty() ? QJsonValue() : text;
}

class ModelsCommand {
public:
    explicit ModelsCommand(const Arguments& arguments)
        : arguments_(arguments), choice_(device_choice(arguments)), device_(tested_device(worker_, choice_)) {}

    void list() const {
        heading("Installed");
        for (const LibraryEntry& entry : library_->entries())
            print_entry(entry);
        heading(device_ ? "\nTo fetch, with what to expect on " + device_title(*device_) : "\nTo fetch");
        for (const Offer& set : catalogue_.sets)
            print_offer(set);
        if (!device_)
            say("No device has been tested yet. After `tintype devices`, this also tells what fits and how fast.");
    }

    /// Everything is looked up before anything is downloaded, so that a slip in the last costs no time.
    void fetch_all(std::span<const std::string> names) {
        std::vector<Offer> offers;
        for (const std::string& name : names)
            std::ranges::copy(offers_for(to_qt(name)), std::back_inserter(offers));
        for (const Offer& offer : offers)
            arguments_.dry_run ? print_offer(offer) : fetch_one(offer);
    }

private:
    Computer computer() const {
        return {device_ ? &*device_ : nullptr, choice_, std::bind_front(&Forecasts::await, &forecasts_)};
    }

    QString mark_of(const Offer& offer) const {
        if (installed_copy(catalogue_, *library_, offer))
            return "  [installed]";
        if (&offer == best_offer(catalogue_, computer()).offer)
            return "  [best for this computer]";
        return suits(offer) ? "  [the quantisation to get]" : "";
    }

    /// Among several quantisations of its model.
    bool suits(const Offer& offer) const {
        const QString model = catalogue_.model_of(offer);
        return device_ && model != offer.id && suited_offer(catalogue_, model, computer()).offer->id == offer.id;
    }

    std::vector<Offer> offers_for(const QString& name) {
        for (const Offer* set : catalogue_.quantisations(name))
            if (library_copy(*library_, set->files.front()))
                return {*set};
        if (const Offer* set = suited_offer(catalogue_, name, computer()).offer)
            return {*set};
        if (!name.contains('/') && !name.contains(':'))
            throw bad_input("That is neither a link nor an id of the catalogue.", "`tintype models` lists the ids.");
        const Link link = parse_link(name);
        if (const auto* on_civitai = std::get_if<CivitaiLink>(&link); on_civitai && !on_civitai->token.isEmpty())
            access_.tokens.lend(civitai, on_civitai->token);
        const Choices choices =
            interruptibly([&](const std::stop_token& stop) { return look_up(link, catalogue_, access_, stop); });
        if (choices.first_is_meant)
            return {choices.offers.front()};
        if (arguments_.dry_run)
            return choices.offers;
        std::string links;
        for (const Offer& offer : choices.offers)
            links += "\n  " + (offer.id + "  (" + size_text(offer.bytes()) + ')').toStdString();
        throw bad_input("The link leads to " + std::to_string(choices.offers.size()) + " models.",
                        "Give the link of the one you mean:" + links);
    }

    void fetch_one(const Offer& offer) const {
        say(offer_lines(offer).join('\n').toStdString());
        const auto show = [](const FetchProgress& progress) {
            progress.note.isEmpty() ? show_progress(progress.text()) : say(progress.note.toStdString());
        };
        const Fetched fetched = interruptibly([&](const std::stop_token& stop) {
            return fetch(without_shared_parts(catalogue_, *library_, offer), preferences_.models(), *library_, access_,
                         stop, show);
        });
        if (fetched.was_here)
            say("It is here already.");
        QJsonObject result = offer_json(offer);
        result["installed"] = true;
        result["path"] = path_to_qt(fetched.model);
        result["downloaded"] = !fetched.was_here;
        arguments_.json ? print(result) : print(path_to_qt(fetched.model));
    }

    void heading(const QString& text) const {
        if (!arguments_.json)
            print(text);
    }

    void print_entry(const LibraryEntry& entry) const {
        const QString name = to_qt(entry.info.name), kind = to_qt(entry.info.kind), family = to_qt(entry.info.family);
        const auto bytes = static_cast<qint64>(entry.bytes);
        if (arguments_.json)
            return print(QJsonObject{{"source", "library"},
                                     {"name", name},
                                     {"kind", unless_empty(kind)},
                                     {"family", unless_empty(family)},
                                     {"bytes", bytes},
                                     {"path", path_to_qt(entry.info.path)},
                                     {"sha256", unless_empty(entry.sha256)},
                                     {"problem", unless_empty(entry.problem)}});
        const QString what = kind.isEmpty() ? "unreadable" : (family + ' ' + kind).trimmed();
        print("  " + name.leftJustified(36) + ' ' + what.leftJustified(18) + size_text(bytes).rightJustified(9));
    }

    void print_offer(const Offer& offer) const {
        arguments_.json ? print(offer_json(offer)) : print("  " + offer_lines(offer).join("\n  "));
    }

    QStringList offer_lines(const Offer& offer) const {
        QStringList lines{offer.id + ": " + offer.title + " (" + kind_text(catalogue_, offer) + ')' + mark_of(offer),
                          "    " + offer_facts(catalogue_, offer, computer(), library_.get()).join("  ·  ")};
        if (!offer.warning.isEmpty())
            lines << "    " + offer.warning;
        // Titles and licences are a stranger's text, and must not steer the terminal.
        static const QRegularExpression control(R"(\p{Cc})");
        lines.replaceInStrings(control, " ");
        return lines;
    }

    QJsonObject offer_json(const Offer& offer) const {
        constexpr const char* fits[] = {"fits", "streams", "too-large"}; // By PictureForecast::Fit.
        const Workload* work = catalogue_.workload_of(offer);
        const std::optional outlook = outlook_for(catalogue_, offer, computer()).forecast;
        const bool runs = outlook && outlook->fit != PictureForecast::Fit::too_large;
        const LibraryEntry* copy = installed_copy(catalogue_, *library_, offer);
        const Offer* best = best_offer(catalogue_, computer()).offer;
        QJsonArray files;
        for (const RemoteFile& file : offer.files)
            files << QJsonObject{
                {"url", file.url.toString(QUrl::FullyEncoded)},
                {"path", path_to_qt(preferences_.models() / path_from_qt(offer.folder) / path_from_qt(file.path))},
                {"bytes", file.bytes > 0 ? file.bytes : QJsonValue()},
                {"sha256", unless_empty(file.sha256)}};
        return {{"source", catalogue_.find(offer.id) ? "catalogue" : "link"},
                {"id", offer.id},
                {"name", offer.title},
                {"kind", unless_empty(offer.kind)},
                {"family", work ? work->family : QJsonValue()},
                {"bytes", offer.bytes() > 0 ? offer.bytes() : QJsonValue()},
                {"licence", unless_empty(offer.licence)},
                {"page", offer.page.toString(QUrl::FullyEncoded)},
                {"gated", offer.gated},
                {"warning", unless_empty(offer.warning)},
                {"fit", outlook ? fits[int(outlook->fit)] : QJsonValue()},
                {"seconds", runs ? outlook->seconds : QJsonValue()},
                {"peak_bytes", runs ? qint64(outlook->peak_bytes) : QJsonValue()},
                {"reads_disk", runs ? outlook->reads_disk : QJsonValue()},
                {"suits", suits(offer)},
                {"best", best && best->id == offer.id},
                {"installed", copy != nullptr},
                {"path", copy ? path_to_qt(copy->info.path) : QJsonValue()},
                {"files", files}};
    }

    const Arguments& arguments_;
    DeviceChoice choice_;
    WorkerClient worker_;
    mutable Forecasts forecasts_{worker_};
    std::optional<DeviceEntry> device_;
    Preferences preferences_ = load_preferences();
    Catalogue catalogue_ = read_catalogue();
    LibraryPtr library_ = read_library(preferences_);
    Access access_;
};

/// From standard input, since other users can see a command's arguments.
void keep_token(const std::string& key) {
    const Site* site = std::ranges::find(all_sites, key, &Site::key);
    if (site == std::end(all_sites))
        throw bad_input("Tintype knows no such site.", models_usage);
    if (can_ask())
        say(std::string("Paste a token from ") + site->token_page +
            ", or nothing to forget the stored one. It is not shown:");
    const QByteArray token = parse_token(to_qt(terminal::secret_line()));
    store_token(*site, token);
    say(std::string("The token for ") + site->title + (token.isEmpty() ? " is forgotten." : " is stored."));
}

} // namespace

int models(const Arguments& arguments) {
    const std::vector<std::string>& words = arguments.words;
    if (words.empty() || (words.size() == 1 && words[0] == "list"))
        ModelsCommand(arguments).list();
    else if (words.size() > 1 && words[0] == "fetch")
        ModelsCommand(arguments).fetch_all(std::span(words).subspan(1));
    else if (words.size() == 2 && words[0] == "token" && !arguments.dry_run)
        keep_token(words[1]);
    else
        throw bad_input("`tintype models` takes no such arguments.", models_usage);
    return 0;
}

} // namespace tintype::cli
