#include "ui/create/prompt_fields.h"

#include "app/support/text.h"
#include "ui/create/history_popup.h"
#include "ui/create/styles_dialog.h"
#include "ui/prompts/prompt_box.h"
#include "ui/theme/theme.h"
#include "ui/widgets/chips.h"
#include "ui/widgets/controls.h"

#include <QAction>
#include <QBoxLayout>

namespace tintype {
namespace {

constexpr QStringView removal_mark = u"  ×";

} // namespace

PromptFields::PromptFields(const ModelLibrary& models, Studio& studio, QWidget* parent)
    : QWidget(parent), models_(models),
      prompt_(new PromptBox(models, "prompt", tr("Prompt"), tr("What should the picture show?"), 5, this)),
      examples_(new Chips(this)), styleChips_(new Chips(this)),
      negative_(new PromptBox(models, "negative", tr("Negative"), tr("What should it not show?"), 2, this)),
      idleNegative_(make_paragraph(this, {}, "hint")) {
    idleNegative_->setObjectName("idleNegative");
    idleNegative_->hide();
    styleChips_->setObjectName("chosenStyles");
    styleChips_->setToolTip(tr("These styles are added to the prompt. Click one to take it off."));
    const auto addTool = [this](const char* name, const QString& title, const QKeySequence& keys) {
        auto* action = new QAction(named_icon(name), title, this);
        action->setObjectName(name + QString("Action"));
        action->setShortcut(keys);
        action->setToolTip(QString("%1 (%2)").arg(title, keys.toString(QKeySequence::NativeText)));
        prompt_->addTool(action);
        return action;
    };
    connect(addTool("history", tr("Earlier prompts"), Qt::CTRL | Qt::Key_R), &QAction::triggered, this,
            [this, &studio] {
                connect(new HistoryPopup(studio.history, this), &HistoryPopup::picked, this, &PromptFields::setPrompts);
            });
    connect(addTool("styles", tr("Styles"), Qt::CTRL | Qt::Key_T), &QAction::triggered, this, [this, &studio] {
        auto* dialog =
            new StylesDialog(studio.styles, styles_, {to_qt(prompt_->text()), to_qt(negative_->text())}, this);
        connect(dialog, &StylesDialog::chosenChanged, this, &PromptFields::setStyles);
        dialog->open();
    });

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(7);
    layout->addWidget(prompt_);
    layout->addWidget(styleChips_);
    layout->addWidget(examples_);
    layout->addSpacing(4);
    layout->addWidget(negative_);
    layout->addWidget(idleNegative_);
    setFocusProxy(prompt_);

    connect(examples_, &Chips::picked, prompt_, &PromptBox::setText);
    connect(
        styleChips_, &Chips::picked, this,
        [this](const QString& text) {
            QStringList kept = styles_;
            kept.removeAll(text.chopped(removal_mark.size()));
            setStyles(kept);
        },
        Qt::QueuedConnection); // It deletes the chip.
    for (const PromptBox* box : {prompt_, negative_})
        connect(box, &PromptBox::changed, this, &PromptFields::changed);
    connect(prompt_, &PromptBox::changed, this, &PromptFields::showExamples);
    connect(&models, &ModelLibrary::currentChanged, this, [this] {
        QStringList examples;
        for (const std::string& example : models_.current()->info.examples)
            examples << to_qt(example);
        examples_->setTexts(examples);
        showExamples();
    });
    setStyles({});
}

void PromptFields::fill(FormState& form) const {
    form.batch.settings.prompt = prompt_->text();
    form.batch.settings.negative = negative_->text();
    form.styles = styles_;
}

void PromptFields::setForm(const FormState& form) {
    setPrompts(form.prompts());
    setStyles(form.styles);
}

void PromptFields::setSettings(const Settings& settings) {
    for (PromptBox* box : {prompt_, negative_}) {
        box->setWeighting(settings.weighting);
        box->setSteps(settings.steps);
    }
    const bool never = models_.current() && models_.current()->info.told_guidance;
    idleNegative_->setText(never ? tr("This model reads no negative prompt.")
                                 : tr("At a guidance of 1, the negative prompt is not read."));
    idleNegative_->setVisible(never || !settings.guided());
}

void PromptFields::append(const QString& words) {
    prompt_->append(words);
}

void PromptFields::setPrompts(const Prompts& prompts) {
    prompt_->setText(prompts.prompt);
    negative_->setText(prompts.negative);
}

void PromptFields::setStyles(const QStringList& styles) {
    styles_ = styles;
    QStringList texts;
    for (const QString& style : styles)
        texts << style + removal_mark.toString();
    styleChips_->setTexts(texts);
    emit changed();
}

// They make room once the user writes something else.
void PromptFields::showExamples() {
    const std::vector examples = models_.current() ? models_.current()->info.examples : std::vector<std::string>();
    const std::string typed = prompt_->text();
    examples_->setVisible(!examples.empty() && (typed.empty() || std::ranges::count(examples, typed) > 0));
}

} // namespace tintype
