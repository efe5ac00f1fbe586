#pragma once

#include "app/studio/form_state.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QWidget>

namespace tintype {

/// The settings that a newcomer need not see. Closed, it says how many differ from the model's own.
class AdvancedFold : public QWidget {
    Q_OBJECT

public:
    explicit AdvancedFold(QWidget* parent);

    /// Writes all settings but the model, its LoRAs, the prompts and the seed. The size is the one that will be drawn.
    void fill(FormState& form) const;
    void setForm(const FormState& form);
    void setSize(QSize size);
    /// What "Reset" goes back to.
    void setDefaults(const Settings& defaults);
    /// Takes the model's sizes, and switches off the fields that it does not read.
    void suit(const ModelInfo& model);
    void reset();
    /// Lists the VAEs that fit the model. The chosen one stays, whether it fits or not.
    void offerVaes(const Library& library, const ModelInfo& model);
    /// Takes a VAE or a text encoder in the place of the model's, and opens to show it.
    void usePart(const LibraryEntry& entry);

signals:
    void changed();
    void foldClicked();

private:
    void layOut();
    Settings settings() const;
    void setSettings(const Settings& settings);
    void chooseVae(const std::filesystem::path& file);
    void refresh();

    Settings defaults_;
    int sizeMultiple_ = Settings::size_multiple;
    std::uint64_t stepSeedOffset_ = 0;                ///< Comes only with a dropped picture.
    std::vector<std::filesystem::path> textEncoders_; ///< From a picture, or from usePart().
    QPushButton* toggle_;
    QPushButton* reset_;
    QWidget* body_;
    QSpinBox* width_;
    QSpinBox* height_;
    QSpinBox* steps_;
    QDoubleSpinBox* guidance_;
    QComboBox* sampler_;
    QComboBox* schedule_;
    QSpinBox* clipSkip_;
    QDoubleSpinBox* rescale_;
    QDoubleSpinBox* variation_;
    QLineEdit* variationSeed_;
    QComboBox* weighting_;
    QComboBox* noise_;
    QComboBox* vae_;
    QComboBox* prediction_;
    QCheckBox* faster_;
    QLabel* rounding_;
    QLabel* unseen_; ///< Tells of the settings that have no field.
};

} // namespace tintype
