#include "ui/create/prompt_box.h"

#include "render/pipeline/settings.h"
#include "ui/widgets/controls.h"

#include <QGridLayout>

namespace tintype {

PromptBox::PromptBox(const ModelLibrary& library, const char* name, const QString& title, const QString& placeholder,
                     int lines, QWidget* parent)
    : QWidget(parent), library_(library), editor_(new QPlainTextEdit(this)), counter_(make_label(this, {}, "hint")) {
    editor_->setObjectName(name);
    editor_->setAccessibleName(title);
    editor_->setPlaceholderText(placeholder);
    editor_->setTabChangesFocus(true);
    editor_->setAcceptDrops(false); // A dropped file is for the window.
    editor_->setFixedHeight(lines * fontMetrics().lineSpacing() + 20);
    counter_->setObjectName(name + QString("Tokens"));
    counter_->setToolTip(tr("Tokens. The model reads 75 at a time; a longer prompt is read in several parts."));
    setFocusProxy(editor_);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);

    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(make_label(this, title, "heading"), 0, 0);
    layout->addWidget(counter_, 0, 1, Qt::AlignRight);
    layout->addWidget(editor_, 1, 0, 1, 2);

    connect(editor_, &QPlainTextEdit::textChanged, this, &PromptBox::recount);
    connect(&library, &ModelLibrary::currentChanged, this, &PromptBox::recount);
}

std::string PromptBox::text() const {
    return editor_->toPlainText().toStdString();
}

void PromptBox::setText(const QString& text) {
    QTextCursor cursor = editor_->textCursor();
    cursor.select(QTextCursor::Document);
    cursor.insertText(text);
}

void PromptBox::recount() {
    if (counting_ || !library_.current())
        return;
    const std::string counted = text();
    if (counted.size() > Settings::max_prompt_bytes)
        return showCount(tr("too long"), true);

    // One count at a time: whatever was typed meanwhile is counted next.
    const auto finish = [this, counted](const QString& label, bool tooLong) {
        counting_ = false;
        showCount(label, tooLong);
        if (text() != counted)
            recount();
    };
    counting_ = true;
    background_.run(
        [counted, tokenizer = library_.current()->tokenizer] {
            const std::size_t chunks = tokenizer.chunks(counted).size() / ClipTokenizer::chunk_length;
            return QString("%1/%2").arg(tokenizer.encode(counted).size()).arg(chunks * ClipTokenizer::chunk_tokens);
        },
        [finish](const QString& label) { finish(label, false); },
        [finish](const Error&) { finish(tr("too long"), true); });
}

void PromptBox::showCount(const QString& text, bool tooLong) {
    counter_->setText(text);
    set_role(counter_, tooLong ? "warning" : "hint");
}

} // namespace tintype
