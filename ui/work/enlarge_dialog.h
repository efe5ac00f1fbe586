#pragma once

#include "app/session.h"
#include "app/studio/enlargement.h"
#include "ui/work/fields.h"

#include <QDialog>

class QLabel;

namespace tintype {

/// Enlarges finished pictures: by a factor or for a paper, with an upscaler, and perhaps with a pass of their own
/// models.
class EnlargeDialog : public QDialog {
    Q_OBJECT

public:
    /// There must be a current model.
    EnlargeDialog(Session& session, std::vector<std::filesystem::path> pictures, QWidget* parent);

signals:
    void queued(const tintype::Job& job);

private:
    Enlargement enlargement() const;
    QWidget* makeOffers();
    /// Of the first few pictures, or of all.
    void plan(std::size_t most, const std::function<void(const Job&)>& done);
    void refresh();

    Session& session_;
    std::vector<std::filesystem::path> pictures_;
    QComboBox* target_;
    QDoubleSpinBox* scale_;
    QSpinBox* dpi_;
    PartCombo* upscaler_;
    QCheckBox* detail_;
    QDoubleSpinBox* strength_;
    QSpinBox* steps_;
    QLabel* outlook_;
    QPushButton* go_;
    Background background_;
};

} // namespace tintype
