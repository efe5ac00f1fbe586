#pragma once

#include "app/library/model_library.h"
#include "app/studio/form_state.h"

#include <QLabel>
#include <QWidget>

namespace tintype {

class Chips;
class PromptBox;

/// The prompt and its negative, with the model's examples, the history and the chosen styles.
class PromptFields : public QWidget {
    Q_OBJECT

public:
    PromptFields(const ModelLibrary& models, Studio& studio, QWidget* parent);

    void fill(FormState& form) const;
    void setForm(const FormState& form);
    /// The weighting and the steps decide how the prompts are read, and the guidance whether the negative is.
    void setSettings(const Settings& settings);
    /// Adds words to the prompt, unless it has them.
    void append(const QString& words);

signals:
    void changed();

private:
    void setPrompts(const Prompts& prompts);
    void setStyles(const QStringList& styles);
    void showExamples();

    const ModelLibrary& models_;
    PromptBox* prompt_;
    Chips* examples_;
    Chips* styleChips_;
    PromptBox* negative_;
    QLabel* idleNegative_;
    QStringList styles_;
};

} // namespace tintype
