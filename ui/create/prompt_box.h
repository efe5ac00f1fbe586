#pragma once

#include "app/library/model_library.h"
#include "app/support/background.h"

#include <QLabel>
#include <QPlainTextEdit>
#include <QWidget>

namespace tintype {

/// A prompt's editor, under its title and a live count of its tokens.
class PromptBox : public QWidget {
    Q_OBJECT

public:
    PromptBox(const ModelLibrary& library, const char* name, const QString& title, const QString& placeholder,
              int lines, QWidget* parent);

    std::string text() const;
    /// Can be undone.
    void setText(const QString& text);

private:
    void recount();
    void showCount(const QString& text, bool tooLong);

    const ModelLibrary& library_;
    QPlainTextEdit* editor_;
    QLabel* counter_;
    bool counting_ = false;
    Background background_;
};

} // namespace tintype
