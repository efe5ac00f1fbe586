#pragma once

#include "app/studio/form_state.h"
#include "ui/work/fields.h"
#include "ui/work/fold.h"

namespace tintype {

/// The second pass, and what enlarges for it.
class HiresFold : public Fold {
    Q_OBJECT

public:
    HiresFold(ModelLibrary& models, QWidget* parent);

    void fill(FormState& form) const;
    void setForm(const FormState& form);
    void useUpscaler(const std::filesystem::path& file);
    /// Tells the size that these settings come to.
    void showResult(const Settings& settings);

private:
    QCheckBox* on_;
    QDoubleSpinBox* scale_;
    PartCombo* upscaler_;
    QDoubleSpinBox* strength_;
    QSpinBox* steps_;
};

} // namespace tintype
