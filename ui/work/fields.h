#pragma once

#include "app/library/model_library.h"
#include "render/pipeline/settings.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QLayout>

// Small controls that the folds for work on a picture and the dialog for enlarging share.
namespace tintype {

struct TitledField {
    QWidget* widget;
    QString title;
    QString tip{};
};

/// Side by side, each under its title.
QLayout* titled_row(std::initializer_list<TitledField> fields);

/// From 0 to `most`, in twentieths.
QDoubleSpinBox* make_share_box(QWidget* parent, const char* name, double value, double most = 1);
QCheckBox* make_check_box(QWidget* parent, const char* name, const QString& text);

/// The library's files of one kind that fit the current model, after some fixed choices. It follows the library.
class PartCombo : public QComboBox {
    Q_OBJECT

public:
    /// A label, and what stands for it in Settings.
    using Fixed = std::vector<std::pair<QString, QString>>;

    PartCombo(ModelLibrary& models, const char* kind, Fixed fixed, QWidget* parent);

    std::filesystem::path file() const;
    /// Also one that the library lacks.
    void setFile(const std::filesystem::path& file);
    /// Takes the first of the library's whose name matches, or else the first fixed choice.
    void chooseFirstFile(const QString& pattern = {});

private:
    void offer();

    ModelLibrary& models_;
    std::string kind_;
    Fixed fixed_;
};

/// Lanczos, the latent, and the models.
PartCombo* make_upscaler_combo(ModelLibrary& models, QWidget* parent);

} // namespace tintype
