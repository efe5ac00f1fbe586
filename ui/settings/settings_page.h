#pragma once

#include "app/session.h"

#include <QComboBox>
#include <QFormLayout>
#include <QScrollArea>

namespace tintype {

/// Every change holds at once; a text that cannot be used is explained, and the last good one stays in force.
class SettingsPage : public QScrollArea {
    Q_OBJECT

public:
    SettingsPage(Session& session, QWidget* parent);

private:
    /// Says what a text means, or throws bad_input.
    using Explain = QString (*)(const QString&);
    using Locate = std::filesystem::path (Preferences::*)() const;

    void addPictures();
    void addDrawing();
    void addFolders();
    void addAbout();

    void addHeading(const QString& title);
    void addRow(const QString& title, const QWidgetList& controls, QWidget* hint = nullptr);
    /// `set` is given an empty text for the default.
    void addFolder(const QString& title, const char* name, QString Preferences::* member, Locate locate,
                   const std::function<void(const QString&)>& set);
    void addChoice(const QString& title, QComboBox* combo, QString Preferences::* member, const QString& hint = {});
    void addText(const QString& title, const char* name, QString Preferences::* member, const QString& placeholder,
                 Explain explain);
    void addSwitch(const QString& text, const char* name, bool Preferences::* member);
    /// Calls it now, and after every change.
    void follow(const std::function<void(const Preferences&)>& show);

    Session& session_;
    QFormLayout* rows_;
};

} // namespace tintype
