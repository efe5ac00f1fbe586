#pragma once

#include "app/library/model_library.h"
#include "app/studio/form_state.h"

#include <QComboBox>
#include <QLabel>
#include <QScrollArea>
#include <QSpinBox>

namespace tintype {

class AdvancedFold;
class ControlFold;
class ControlRow;
class HiresFold;
class LoraFold;
class ModelPicker;
class PartsBanner;
class PromptFields;
class SeedField;
class ShapeButtons;
class SourceFold;

/// What to draw.
class CreateForm : public QScrollArea {
    Q_OBJECT

public:
    CreateForm(ModelLibrary& models, Studio& studio, QWidget* parent);

    FormState state() const;
    /// Also chooses its model.
    void setState(const FormState& state);
    /// Whether the state's model is the one that is open.
    bool ready() const;

    /// Whether the model still lacks a part.
    bool lacksParts() const;

    /// Chooses a model or a VAE, adds a LoRA, a ControlNet or an upscaler, or puts an embedding's name into the prompt.
    void use(const LibraryEntry& entry);
    /// Tells what the first picture's prompt adds to the model.
    void showTagged(const Run& run);
    /// Shows a widget under the model and its note.
    void placeUnderModel(QWidget* widget);
    SourceFold& source() { return *source_; }
    /// Scrolls to the fold that a picture has just been put into.
    void revealWork();
    void askForModel();
    void offerSeed(std::optional<std::uint64_t> seed);
    /// Whether to ask what to do with choices and wildcards.
    void showChoices(bool shown);

signals:
    void changed();
    void drawRequested(tintype::ControlRow* row);

private:
    void layOut();
    void adoptModel();
    void followModel();
    void followPicture();
    void reveal(QWidget* part);
    void refresh();

    ModelLibrary& models_;
    Batch batch_;            ///< For the model, and for what no field here shows.
    bool modelOwed_ = false; ///< The state came before any model was open.
    ModelPicker* picker_;
    PartsBanner* parts_;
    QLabel* note_;
    PromptFields* prompts_;
    QLabel* size_;
    ShapeButtons* shapes_;
    QSpinBox* count_;
    SeedField* seed_;
    QLabel* choicesTitle_;
    QComboBox* choices_;
    SourceFold* source_;
    LoraFold* loras_;
    ControlFold* controls_;
    HiresFold* hires_;
    AdvancedFold* advanced_;
};

} // namespace tintype
