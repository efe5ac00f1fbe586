#include "ui/widgets/controls.h"

#include "app/support/numbers.h"

#include "ui/theme/theme.h"

#include <QEvent>
#include <QPainter>
#include <QStyle>
#include <QStyledItemDelegate>

namespace tintype {
namespace {

/// A field that the pointer happens to cross while the form scrolls must keep its value.
class WheelGuard : public QObject {
public:
    explicit WheelGuard(QWidget* field) : QObject(field) {
        field->setFocusPolicy(Qt::StrongFocus);
        field->installEventFilter(this);
    }

    bool eventFilter(QObject* field, QEvent* event) override {
        if (event->type() != QEvent::Wheel || static_cast<QWidget*>(field)->hasFocus())
            return false;
        event->ignore();
        return true;
    }
};

template <class Box, class Number>
Box* make_box(QWidget* parent, const char* name, Number least, Number most) {
    auto* box = new Box(parent);
    box->setObjectName(name);
    box->setRange(least, most);
    box->template findChild<QLineEdit*>()->setTextMargins(8, 0, 0, 0); // Some Qt releases ignore a box's padding.
    new WheelGuard(box);
    return box;
}

} // namespace

QLabel* make_label(QWidget* parent, const QString& text, const char* role) {
    auto* label = new QLabel(parent);
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setProperty("role", role);
    return label;
}

QLabel* make_paragraph(QWidget* parent, const QString& text, const char* role) {
    QLabel* label = make_label(parent, text, role);
    label->setWordWrap(true);
    label->setMinimumWidth(1); // A long path must not widen the window.
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

QPushButton* make_button(QWidget* parent, const QString& text, const char* role) {
    auto* button = new QPushButton(parent);
    set_button_text(button, text);
    button->setProperty("role", role);
    button->setFocusPolicy(Qt::TabFocus);
    return button;
}

QComboBox* make_combo(QWidget* parent, const char* name) {
    return dress_combo(new QComboBox(parent), name);
}

QComboBox* dress_combo(QComboBox* combo, const char* name) {
    combo->setObjectName(name);
    combo->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    combo->setMaxVisibleItems(20);
    combo->setItemDelegate(new QStyledItemDelegate(combo)); // The built-in one ignores style sheets.
    new WheelGuard(combo);
    return combo;
}

QSpinBox* make_spin_box(QWidget* parent, const char* name, int least, int most) {
    return make_box<QSpinBox>(parent, name, least, most);
}

QDoubleSpinBox* make_decimal_box(QWidget* parent, const char* name, double least, double most) {
    return make_box<QDoubleSpinBox>(parent, name, least, most);
}

QLineEdit* make_search_box(QWidget* parent, const char* name, const QString& title) {
    auto* box = new QLineEdit(parent);
    box->setObjectName(name);
    box->setAccessibleName(title);
    box->setPlaceholderText(title);
    return box;
}

QToolButton* make_favourites_filter(QWidget* parent, const char* name) {
    QIcon star = named_icon("star");
    star.addFile(":/icons/starred.svg", {}, QIcon::Normal, QIcon::On);
    auto* button = new QToolButton(parent);
    button->setObjectName(name);
    button->setIcon(star);
    button->setIconSize({16, 16});
    button->setCheckable(true);
    button->setFocusPolicy(Qt::TabFocus);
    button->setText(QToolButton::tr("Only favourites"));
    button->setToolTip(button->text());
    return button;
}

QListWidget* make_list(QWidget* parent, const char* name, const QString& title) {
    auto* list = new QListWidget(parent);
    list->setObjectName(name);
    list->setAccessibleName(title);
    list->setProperty("role", "list");
    list->setUniformItemSizes(true);
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    return list;
}

QToolButton* make_tool_button(QWidget* parent, QAction* action) {
    auto* button = new QToolButton(parent);
    button->setDefaultAction(action);
    button->setIconSize({20, 20});
    button->setFocusPolicy(Qt::TabFocus);
    return button;
}

void set_exactly(QDoubleSpinBox* box, double value) {
    box->setDecimals(std::max(2, static_cast<int>(decimal_text(value).section('.', 1).size())));
    box->setValue(value);
}

void set_button_text(QAbstractButton* button, QString text) {
    button->setText(text.replace('&', "&&"));
}

void set_role(QWidget* widget, const char* role) {
    widget->setProperty("role", role);
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
    widget->update();
}

bool has_all_words(const QString& text, const QString& words) {
    return std::ranges::all_of(words.split(' '),
                               [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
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
