#include "ui/prompts/prompt_editor.h"

#include "app/prompts/edited_prompt.h"
#include "app/prompts/weight_edit.h"

#include <QApplication>
#include <QKeyEvent>

namespace tintype {

PromptEditor::PromptEditor(QWidget* parent)
    : QPlainTextEdit(parent), highlighter_(new PromptHighlighter(document())), completer_(new PromptCompleter(this)) {
    setTabChangesFocus(true);
    setAcceptDrops(false); // A dropped file is for the window.
    connect(this, &QPlainTextEdit::textChanged, this, &PromptEditor::noteEdit);
}

void PromptEditor::setWeighting(std::string weighting) {
    weighting_ = std::move(weighting);
    reread();
}

void PromptEditor::setNames(PromptNames names) {
    names_ = std::move(names);
    reread();
}

void PromptEditor::noteEdit() {
    if (std::exchange(text_, toPlainText()) == text_)
        return;
    reread();
    emit edited();
}

void PromptEditor::reread() {
    const EditedPrompt prompt(text_, weighting_, names_);
    warning_ = prompt.warning;
    highlighter_->setMarks(prompt.marks, QApplication::palette());
}

void PromptEditor::keyPressEvent(QKeyEvent* event) {
    const bool is_arrow = event->key() == Qt::Key_Up || event->key() == Qt::Key_Down;
    if (is_arrow && (event->modifiers() & ~Qt::KeypadModifier) == Qt::ControlModifier && !isReadOnly())
        return changeWeight(event->key() == Qt::Key_Up ? 0.1 : -0.1);
    if ((event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) && completer_->take(false))
        return;
    const QString before = text_;
    QPlainTextEdit::keyPressEvent(event);
    const bool typed = text_ != before && !event->modifiers().testFlag(Qt::ControlModifier);
    if (weighting_ != "plain" && (typed || (completer_->isOffering() && event->isAccepted())))
        completer_->offer(names_);
}

bool PromptEditor::focusNextPrevChild(bool next) {
    return (next && completer_->take(true)) || QPlainTextEdit::focusNextPrevChild(next);
}

void PromptEditor::changeEvent(QEvent* event) {
    QPlainTextEdit::changeEvent(event);
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange)
        reread();
}

void PromptEditor::changeWeight(double change) {
    if (names_.language)
        return;
    QTextCursor cursor = textCursor();
    const auto select = [&](TextRange range) {
        cursor.setPosition(static_cast<int>(range.begin));
        cursor.setPosition(static_cast<int>(range.end), QTextCursor::KeepAnchor);
    };
    const TextRange selection{std::size_t(cursor.selectionStart()), std::size_t(cursor.selectionEnd())};
    if (const std::optional edit = change_weight(text_, selection, change, weighting_)) {
        select(edit->replaced);
        cursor.insertText(edit->replacement);
        select(edit->words);
        setTextCursor(cursor);
    }
}

} // namespace tintype
