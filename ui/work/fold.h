#pragma once

#include <QBoxLayout>
#include <QPushButton>

namespace tintype {

/// A part of the form that opens under its title.
class Fold : public QWidget {
    Q_OBJECT

public:
    Fold(const char* name, QWidget* parent);

signals:
    void changed();
    /// It has opened by itself, and wants to be seen.
    void revealed(QWidget* part);

protected:
    void setTitle(const QString& title) { toggle_->setText(title); }
    void setOpen(bool open) { toggle_->setChecked(open); }
    /// Beside the title.
    QPushButton* addChip(const char* name, const QString& text, const QString& accessibleName);

    QPushButton* const toggle_;
    QWidget* const body_;
    QVBoxLayout* const rows_;

private:
    QHBoxLayout* header_;
};

} // namespace tintype
