#pragma once

#include "render/pipeline/settings.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QWidget>

namespace tintype {

/// The settings that a newcomer need not see.
class AdvancedFold : public QWidget {
    Q_OBJECT

public:
    explicit AdvancedFold(QWidget* parent);

    /// All but the model, the prompts and the seed. The size is the one that will be drawn.
    Settings settings() const;
    /// Takes what settings() gives.
    void setSettings(const Settings& settings);
    void setSize(QSize size);

    /// Empty for a random one. Throws bad_input.
    std::optional<std::uint64_t> seed() const;
    void setSeed(std::uint64_t seed);

signals:
    void changed();
    void foldClicked();

private:
    void refresh();

    QPushButton* toggle_;
    QWidget* body_;
    QSpinBox* width_;
    QSpinBox* height_;
    QSpinBox* steps_;
    QDoubleSpinBox* guidance_;
    QComboBox* sampler_;
    QComboBox* schedule_;
    QLineEdit* seed_;
    QSpinBox* clipSkip_;
    QLabel* rounding_;
};

} // namespace tintype
