#pragma once

#include "app/session.h"

#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>
#include <QWidget>

namespace tintype {

class SettingsPage : public QWidget {
    Q_OBJECT

public:
    SettingsPage(Session& session, QWidget* parent);

private:
    void bind(QComboBox* combo, QString Preferences::* member);
    void refresh();

    Session& session_;
    QLineEdit* folder_;
    QPushButton* defaultFolder_;
    QComboBox* format_;
    QComboBox* theme_;
};

} // namespace tintype
