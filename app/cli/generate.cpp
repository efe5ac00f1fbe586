#include "app/cli/commands.h"

#include "app/cli/console.h"
#include "app/cli/generate_job.h"
#include "app/jobs/job_queue.h"
#include "app/preferences/folders.h"
#include "app/prompts/language_model.h"
#include "app/support/text.h"
#include "render/adapters/embedding.h"
#include "render/text/prompt_tokens.h"
#include "render/weights/checkpoint.h"

#include <QDir>
#include <QEventLoop>
#include <QRegularExpression>

#include <map>
#include <set>

namespace tintype::cli {
namespace {

void require_prompts_to_fit(const Job& job) {
    std::map<std::filesystem::path, std::optional<ClipTokenizer>>
        tokenizers; // None where a language model cuts prompts.
    std::map<std::filesystem::path, int> vectors;
    std::set<std::tuple<const ClipTokenizer*, Weighting, int, std::string_view>> checked;
    for (const Run& run : job.runs) {
        const Settings& settings = run.settings;
        if (!settings.draws())
            continue;
        const auto [known, is_new] = tokenizers.try_emplace(settings.model);
        if (is_new)
            if (const Checkpoint checkpoint = open_checkpoint(settings.model); !language_model_of(checkpoint.family))
                known->second.emplace(checkpoint.tokenizer);
        if (!known->second)
            continue;
        const ClipTokenizer& tokenizer = *known->second;
        const Weighting weighting = weighting_named(settings.weighting);
        std::vector<PromptEmbedding> embeddings;
        for (const auto& [name, file] : settings.parts.embeddings) {
            if (!vectors.contains(file))
                vectors[file] = embedding_vectors(file);
            embeddings.push_back({name, vectors[file]});
        }
        const auto check = [&](const std::string& called, const std::string& text) {
            try {
                if (checked.emplace(&tokenizer, weighting, settings.steps, text).second)
                    require_within_limits(tokenizer, Prompt(text, weighting, embeddings), settings.steps);
            } catch (const Error& error) {
                const std::string start = in_quotes(to_qt(text).simplified().left(40).toStdString());
                throw Error(error.kind(), "In the " + called + " that starts " + start + ": " + error.what(),
                            error.fix());
            }
        };
        check("prompt", settings.prompt);
        if (settings.guided())
            check("negative prompt", settings.negative);
    }
}

void dry_run(const Job& job) {
    for (const Run& run : job.runs)
        for (int i = 0; i < run.count; ++i)
            print(settings_json(record_of(run.slice(i, 1))));
}

QString progress_text(const message::Progress& progress) {
    if (progress.stage == message::Progress::Stage::sampling)
        return QString("step %1 of %2, %3 steps/s")
            .arg(progress.step)
            .arg(progress.steps)
            .arg(progress.steps_per_second, 0, 'f', 1);
    return progress.stage == Phase::decoding    ? "decoding"
           : progress.stage == Phase::enlarging ? "enlarging"
                                                : "loading";
}

/// "fox.png" for "fox-2.png".
QString unnumbered(const std::filesystem::path& path) {
    static const QRegularExpression number(R"(-\d+(?=\.\w+$))");
    return path_to_qt(path).remove(number);
}

void print_result(const Picture& picture, const Saved& file, bool as_json) {
    if (!as_json)
        return print(path_to_qt(file.path));
    QJsonObject json = settings_json(picture.record);
    json.insert("path", path_to_qt(file.path));
    json.insert("backend", picture.record.backend.value());
    json.insert("device", picture.record.device.value());
    json.insert("seconds", picture.seconds);
    print(json);
}

/// Saves a picture wherever there is room for it.
std::optional<Saved> rescue(const Picture& picture, PictureFormat format) {
    for (const auto& folder : {folders::default_pictures(), path_from_qt(QDir::tempPath())}) {
        try {
            return save_picture(picture, {folder, format, {}});
        } catch (const Error& error) {
            say(error.what());
        }
    }
    return {};
}

Error refused_move(const SlowMove& move, const QueueEntry& entry) {
    const int left = entry.count() - entry.next();
    QString fix = "To draw them there, add: --device " + to_qt(move.next.id);
    if (const Run next = entry.picture(entry.next()); entry.job().runs.size() == 1)
        fix += next.settings.variation_strength > 0
                   ? QString(" --seed %1 --variation-seed %2 --count %3")
                         .arg(next.settings.seed)
                         .arg(next.settings.variation_seed)
                         .arg(left)
                   : QString(" --seed %1 --count %2").arg(next.settings.seed).arg(left);
    return failure(QString("The %1 pictures that are left were not moved there.").arg(left).toStdString(),
                   fix.toStdString());
}

void remember_model(const std::filesystem::path& model) {
    try {
        change_preferences([&](Preferences& preferences) { preferences.remember_model(model); });
    } catch (const Error& error) {
        say(error.what());
    }
}

} // namespace

int generate(const Arguments& arguments) {
    const Preferences preferences = load_preferences();
    return draw_job(job_from(arguments, preferences), arguments, preferences);
}

int draw_job(Job job, const Arguments& arguments, const Preferences& preferences) {
    job.choice = device_choice(arguments);
    job.destination = destination_from(arguments, preferences);
    job.destination.pattern = preferences.file_names;
    if (job.destination.format == PictureFormat::webp && job.runs.front().settings.dpi > 0)
        throw bad_input("A WebP file cannot be marked with a DPI.", "Write a .png or a .jpg.");
    require_prompts_to_fit(job);
    if (arguments.dry_run) {
        dry_run(job);
        return 0;
    }

    WorkerClient worker;
    JobQueue queue(worker, false);
    QEventLoop loop;
    int exit_code = 0;
    std::set<QString> made;
    const auto stop = [&] {
        queue.clear();
        queue.cancel();
    };
    const std::filesystem::path model = job.runs.front().settings.model;
    const PictureFormat format = job.destination.format;

    QObject::connect(&queue, &JobQueue::started, [&](const Run& picture, int number, int count) {
        say("Picture " + std::to_string(number) + " of " + std::to_string(count) + ": " +
            (picture.settings.draws() ? picture.model_name + ", seed " + std::to_string(picture.settings.seed)
                                      : to_utf8(picture.settings.source.image.filename())));
    });
    QObject::connect(&queue, &JobQueue::progressed,
                     [](const message::Progress& progress) { show_progress(progress_text(progress)); });
    QObject::connect(&queue, &JobQueue::noticed, [](const QString& text) { say(text.toStdString()); });
    QObject::connect(&queue, &JobQueue::slowMoveProposed, [&](const SlowMove& move, JobId id) {
        say((move.trouble + '\n' + move.slowdown()).toStdString());
        const auto answered = [&, refusal = refused_move(move, *queue.entry(id))](bool yes) {
            if (yes)
                return queue.acceptSlowMove();
            exit_code = report(refusal);
            stop();
        };
        can_ask() ? ask_user(&queue, "Continue there?", answered) : answered(false);
    });
    QObject::connect(&queue, &JobQueue::saved, [&](const SharedPicture& picture, const Saved& file) {
        if (!file.note.empty() && !made.contains(unnumbered(file.path)))
            say(file.note);
        print_result(*picture, file, arguments.json);
        if (made.empty() && arguments.command == Command::generate)
            remember_model(model);
        made.insert(path_to_qt(file.path));
    });
    QObject::connect(&queue, &JobQueue::folderRefused, [&](JobId, const Error& error) {
        exit_code = report(error);
        loop.quit();
    });
    QObject::connect(&queue, &JobQueue::failed, [&](const Error& error) { exit_code = report(error); });
    QObject::connect(&queue, &JobQueue::saveFailed, [&](const SharedPicture& picture, const Error& error) {
        exit_code = report(failure(error.what(), error.fix()));
        if (const std::optional file = rescue(*picture, format)) {
            say("The picture was saved as " + quoted_path(file->path) + " instead.");
            print_result(*picture, *file, arguments.json);
        } else {
            say("No folder took the picture. The same command with --seed " +
                std::to_string(picture->record.seed.value_or(0)) + " makes it again.");
        }
        loop.quit();
    });
    QObject::connect(&queue, &JobQueue::sheetSaved,
                     [](const std::filesystem::path& path) { say("The contact sheet is " + quoted_path(path) + '.'); });
    QObject::connect(&queue, &JobQueue::sheetFailed, [&](const Error& error) {
        exit_code = report(failure(error.what(), error.fix()));
        loop.quit();
    });
    QObject::connect(&queue, &JobQueue::drained, &loop, &QEventLoop::quit);

    const InterruptWatch watch([&] {
        exit_code = report({Error::Kind::cancelled, "Cancelled."});
        stop();
    });
    queue.add(std::move(job));
    loop.exec();
    return exit_code;
}

} // namespace tintype::cli
