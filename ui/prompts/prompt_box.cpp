#include "ui/prompts/prompt_box.h"

#include "app/support/text.h"
#include "ui/prompts/prompt_editor.h"
#include "ui/widgets/controls.h"

#include <QRegularExpression>

namespace tintype {

PromptBox::PromptBox(const ModelLibrary& library, const char* name, const QString& title, const QString& placeholder,
                     int lines, QWidget* parent)
    : QWidget(parent), library_(library), editor_(new PromptEditor(this)), counter_(make_label(this, {}, "hint")),
      warning_(make_paragraph(this, {}, "warning")), titleRow_(new QHBoxLayout) {
    editor_->setObjectName(name);
    editor_->setAccessibleName(title);
    editor_->setPlaceholderText(placeholder);
    editor_->setFixedHeight(lines * fontMetrics().lineSpacing() + 20);
    counter_->setObjectName(name + QString("Tokens"));
    warning_->setObjectName(name + QString("Warning"));
    warning_->hide();
    setFocusProxy(editor_);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);

    titleRow_->setSpacing(2);
    titleRow_->addWidget(make_label(this, title, "heading"), 1);
    titleRow_->addWidget(counter_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setAlignment(Qt::AlignTop);
    layout->addLayout(titleRow_);
    layout->addWidget(editor_);
    layout->addWidget(warning_);

    connect(editor_, &PromptEditor::edited, this, &PromptBox::recount);
    connect(editor_, &PromptEditor::edited, this, &PromptBox::changed);
    connect(&library, &ModelLibrary::currentChanged, this, &PromptBox::learnNames);
    connect(&library, &ModelLibrary::modelsChanged, this, &PromptBox::learnNames);
    learnNames();
}

void PromptBox::learnNames() {
    if (library_.current())
        editor_->setNames({library_.library(), library_.current()->info});
    counter_->setToolTip(editor_->names().language
                             ? tr("Tokens. The model reads no more than %1.").arg(LanguageModel::max_tokens)
                             : tr("Tokens. The model reads 75 at a time; a longer prompt is read in several parts."));
    recount();
}

std::string PromptBox::text() const {
    return editor_->toPlainText().toStdString();
}

void PromptBox::setText(const QString& text) {
    QTextCursor cursor = editor_->textCursor();
    cursor.select(QTextCursor::Document);
    cursor.insertText(text);
}

void PromptBox::append(const QString& words) {
    const QString typed = editor_->toPlainText();
    const QRegularExpression present(R"((?<!\w))" + QRegularExpression::escape(words) + R"((?!\w))",
                                     QRegularExpression::UseUnicodePropertiesOption);
    if (typed.contains(present))
        return;
    const bool parted = typed.trimmed().isEmpty() || typed.trimmed().endsWith(u',') || typed.endsWith(u'\n');
    const bool inComment = rules_for(editor_->weighting(), editor_->names().language) == Weighting::a1111 &&
                           typed.section(u'\n', -1).contains(u'#');
    const char* gap = inComment ? "\n" : !parted ? ", " : typed.endsWith(u',') ? " " : "";
    editor_->moveCursor(QTextCursor::End);
    editor_->insertPlainText(gap + words);
}

void PromptBox::setWeighting(std::string weighting) {
    if (weighting == editor_->weighting())
        return;
    editor_->setWeighting(std::move(weighting));
    recount();
}

void PromptBox::setSteps(int steps) {
    if (std::exchange(steps_, steps) != steps)
        recount();
}

void PromptBox::addTool(QAction* action) {
    QToolButton* button = make_tool_button(this, action);
    button->setProperty("role", "promptTool");
    button->setIconSize({16, 16});
    button->setPopupMode(QToolButton::InstantPopup);
    button->setAccessibleName(action->iconText());
    if (titleRow_->indexOf(counter_) == titleRow_->count() - 1)
        titleRow_->addSpacing(6);
    titleRow_->addWidget(button);
}

// One count at a time: whatever changes meanwhile is counted next.
void PromptBox::recount() {
    outdated_ = counting_;
    if (counting_)
        return;
    if (!library_.current())
        return showCount({});

    const auto finish = [this](const TokenCount& count) {
        counting_ = false;
        showCount(count);
        if (outdated_)
            recount();
    };
    counting_ = true;
    background_.run([tokenizer = library_.current()->tokenizer, typed = editor_->toPlainText(),
                     weighting = editor_->weighting(), steps = steps_,
                     names = editor_->names()] { return count_tokens(tokenizer, typed, weighting, steps, names); },
                    finish, [finish](const Error& error) { finish({.problem = to_qt(error.what())}); });
}

void PromptBox::showCount(const TokenCount& count) {
    counter_->setText(count.label);
    set_role(counter_, count.problem.isEmpty() ? "hint" : "warning");
    const QString& warning = count.problem.isEmpty() ? editor_->warning() : count.problem;
    warning_->setText(warning);
    warning_->setVisible(!warning.isEmpty());
    editor_->setAccessibleDescription(warning);
}

} // namespace tintype
