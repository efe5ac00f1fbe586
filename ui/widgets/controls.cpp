#include "ui/widgets/controls.h"

#include <QPainter>
#include <QStyle>
#include <QStyledItemDelegate>

namespace tintype {

QLabel* make_label(QWidget* parent, const QString& text, const char* role) {
    auto* label = new QLabel(parent);
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setProperty("role", role);
    return label;
}

QPushButton* make_button(QWidget* parent, const QString& text, const char* role) {
    auto* button = new QPushButton(QString(text).replace('&', "&&"), parent);
    button->setProperty("role", role);
    button->setFocusPolicy(Qt::TabFocus);
    return button;
}

QComboBox* make_combo(QWidget* parent, const char* name) {
    auto* combo = new QComboBox(parent);
    combo->setObjectName(name);
    combo->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    combo->setMaxVisibleItems(20);
    combo->setItemDelegate(new QStyledItemDelegate(combo)); // The built-in one ignores style sheets.
    return combo;
}

QToolButton* make_tool_button(QWidget* parent, QAction* action) {
    auto* button = new QToolButton(parent);
    button->setDefaultAction(action);
    button->setIconSize({20, 20});
    button->setFocusPolicy(Qt::TabFocus);
    return button;
}

void set_role(QWidget* widget, const char* role) {
    widget->setProperty("role", role);
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
    widget->update();
}

QString plain_tip(const QString& text) {
    return "<qt>" + text.toHtmlEscaped().replace(QChar::LineFeed, "<br>") + "</qt>";
}

ElidedLabel::ElidedLabel(QWidget* parent, const char* role) : QLabel(parent) {
    setTextFormat(Qt::PlainText);
    setProperty("role", role);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void ElidedLabel::paintEvent(QPaintEvent*) {
    QPainter(this).drawText(contentsRect(), Qt::AlignVCenter | Qt::TextSingleLine,
                            fontMetrics().elidedText(text(), Qt::ElideRight, contentsRect().width()));
}

} // namespace tintype
