#pragma once

#include "app/studio/form_state.h"
#include "ui/work/fields.h"
#include "ui/work/fold.h"

class QLabel;

namespace tintype {

class PictureSlot;

/// The picture to start from, with its mask and margins, and the pictures that an instruction speaks of.
class SourceFold : public Fold {
    Q_OBJECT

public:
    explicit SourceFold(QWidget* parent);

    Source source() const;
    void setRepainted(const std::filesystem::path& mask, const Margins& margins);
    /// Empty until it is known.
    QSize pictureSize() const;

    void fill(FormState& form) const;
    void setForm(const FormState& form);
    void suit(const ModelInfo& model);
    /// Tells how these settings crop or resize the picture.
    void showFitting(const Settings& settings);

signals:
    void paintRequested();
    /// The user has chosen another picture, and its size is known.
    void pictureArrived();

private:
    void setReferences(const std::vector<std::filesystem::path>& files);
    std::vector<std::filesystem::path> references() const;
    void refresh();

    Source unseen_; ///< Its mask, margins and background.
    bool readsReferences_ = false;
    bool arriving_ = false;
    PictureSlot* picture_;
    QLabel* name_;
    QPushButton* paint_;
    QPushButton* background_;
    QWidget* settings_;
    QDoubleSpinBox* strength_;
    QSpinBox* feather_;
    QCheckBox* onlyMasked_;
    QLabel* fitting_;
    QWidget* referenceBox_;
    std::vector<PictureSlot*> references_;
};

} // namespace tintype
