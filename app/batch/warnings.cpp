#include "app/batch/warnings.h"

#include "app/batch/template_marks.h"
#include "app/prompts/language_model.h"
#include "app/support/text.h"
#include "render/text/prompt.h"
#include "render/weights/model_info.h"

#include <QCoreApplication>
#include <QRegularExpression>

#include <map>
#include <unordered_set>

namespace tintype {
namespace {

constexpr qsizetype max_batch_warnings = 10;

/// Syntax of Dynamic Prompts that is left in a prompt after expansion, and would be drawn as words.
constexpr std::pair<const char*, const char*> leftovers[] = {
    {R"(\$\{\??\w+[^}]{0,30}\}?|__[\w/-]+\(\w+=[^)]{0,30}\)__)",
     QT_TRANSLATE_NOOP("Batch", "\"%1\" uses a variable, which Tintype lacks. It is drawn as text.")},
    {R"(\{[^{}\[#|]*+\|[^}]*+$)", QT_TRANSLATE_NOOP("Batch", "\"%1\" is never closed, so it is drawn as text.")},
};

/// Such as "#ff0000" after other words, or "#1 dad" as the whole prompt.
bool seems_meant_as_text(const QString& prompt, const TemplateMark& comment) {
    const QStringView before = QStringView(prompt).first(comment.start);
    const bool mid_line = !before.sliced(before.lastIndexOf(u'\n') + 1).trimmed().isEmpty();
    return comment.length > 1 && prompt[comment.start + 1].isLetterOrNumber() &&
           (mid_line || comment.length == prompt.size());
}

QStringList mark_warnings(const QString& prompt, const QString& typed, const std::string& weighting,
                          bool has_comments) {
    QStringList warnings;
    for (const TemplateMark& mark : template_marks(prompt, weighting)) {
        const QString text = prompt.sliced(mark.start, mark.length);
        if (has_comments && mark.kind == TemplateMark::Kind::comment && seems_meant_as_text(prompt, mark))
            warnings << QCoreApplication::translate("Batch", "\"%1\" is a comment, so it is not drawn. Write \\# for "
                                                             "the sign itself.")
                            .arg(text.left(40));
        if (mark.kind == TemplateMark::Kind::wildcard && !typed.contains('\\' + text))
            warnings << QCoreApplication::translate("Batch", "\"%1\" is drawn as text: a wildcard's name cannot be "
                                                             "put together from choices.")
                            .arg(text.left(40));
    }
    return warnings;
}

/// `typed` is the template that the prompt came from, if any.
QStringList warnings_about(const std::string& prompt, const std::string& typed, const Settings& settings,
                           const LanguageModel* language) {
    const std::string& weighting = settings.weighting;
    std::vector<PromptEmbedding> embeddings;
    embeddings.reserve(settings.parts.embeddings.size());
    for (const NamedEmbedding& embedding : settings.parts.embeddings)
        embeddings.push_back({embedding.name});
    QStringList warnings;
    if (prompt.find_first_of("#_") != std::string::npos)
        warnings = mark_warnings(to_qt(prompt), to_qt(typed), weighting, language == nullptr);
    const Prompt read(prompt, rules_for(weighting, language), embeddings);
    for (const PromptWarning& warning : read.warnings())
        warnings << to_qt(warning.message);
    // Nearly every token has a byte or more, so a short prompt need not be counted.
    if (language && prompt.size() > LanguageModel::max_tokens / 2)
        if (const QString cut = cut_warning(language->count_tokens(read.text_at(1, 1))); !cut.isEmpty())
            warnings << cut;
    if (weighting == "plain" || prompt.find_first_of("{=") == std::string::npos)
        return warnings;
    static const QRegularExpression patterns[] = {QRegularExpression(leftovers[0].first),
                                                  QRegularExpression(leftovers[1].first)};
    for (std::size_t i = 0; i < std::size(leftovers); ++i)
        if (const QRegularExpressionMatch match = patterns[i].match(to_qt(prompt)); match.hasMatch())
            warnings << QCoreApplication::translate("Batch", leftovers[i].second).arg(match.captured().left(40));
    return warnings;
}

const LanguageModel* language_model_in(const std::filesystem::path& model) {
    try {
        return language_model_of(describe_model(model).family);
    } catch (const Error&) { // Whoever opens the model says what is wrong with it.
        return nullptr;
    }
}

} // namespace

QStringList syntax_warnings(const std::vector<Run>& runs) {
    QStringList warnings;
    std::unordered_set<std::string> seen;
    std::map<std::filesystem::path, const LanguageModel*> languages;
    for (const Run& run : runs) {
        const Settings& settings = run.settings;
        if (!languages.contains(settings.model))
            languages[settings.model] = language_model_in(settings.model);
        const LanguageModel* language = languages[settings.model];
        const std::string rules = settings.weighting + ' ' + std::string(language ? language->network : "") + ' ';
        for (const auto& [prompt, typed] :
             {std::pair(&settings.prompt, &run.prompt_template), {&settings.negative, &run.negative_template}})
            if (seen.insert(rules + *prompt).second)
                for (const QString& warning : warnings_about(*prompt, *typed, settings, language))
                    if (!warnings.contains(warning))
                        warnings << warning;
        if (warnings.size() >= max_batch_warnings)
            return warnings.first(max_batch_warnings);
    }
    return warnings;
}

} // namespace tintype
