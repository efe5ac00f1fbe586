#pragma once

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QSpinBox>
#include <QToolButton>

// The small controls that every page uses. Each belongs to its parent; a role selects a look in base.qss.
namespace tintype {

/// Never takes its text for markup.
QLabel* make_label(QWidget* parent, const QString& text = {}, const char* role = "");
/// A label that wraps, and whose text can be selected.
QLabel* make_paragraph(QWidget* parent, const QString& text = {}, const char* role = "");
QPushButton* make_button(QWidget* parent, const QString& text, const char* role = "");
QComboBox* make_combo(QWidget* parent, const char* name);
/// Makes one of a derived class look and behave as those do.
QComboBox* dress_combo(QComboBox* combo, const char* name);
QSpinBox* make_spin_box(QWidget* parent, const char* name, int least, int most);
QDoubleSpinBox* make_decimal_box(QWidget* parent, const char* name, double least, double most);
QLineEdit* make_search_box(QWidget* parent, const char* name, const QString& title);
/// A star that can be switched on.
QToolButton* make_favourites_filter(QWidget* parent, const char* name);
QListWidget* make_list(QWidget* parent, const char* name, const QString& title);
QToolButton* make_tool_button(QWidget* parent, QAction* action);

/// With as many decimals as the value has, so that a picture's settings come back exactly.
void set_exactly(QDoubleSpinBox* box, double value);
/// Takes no "&" for a shortcut.
void set_button_text(QAbstractButton* button, QString text);
void set_role(QWidget* widget, const char* role);

/// Whether `text` answers a search for `words`.
bool has_all_words(const QString& text, const QString& words);

/// A tool tip that shows `text` as it is.
QString plain_tip(const QString& text);

/// One line of plain text, which ends in an ellipsis where there is no room for it.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(QWidget* parent, const char* role = "");

protected:
    void paintEvent(QPaintEvent* event) override;
};

} // namespace tintype
