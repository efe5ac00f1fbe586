#pragma once

#include <QStringList>
#include <QWidget>

namespace tintype {

/// Short texts to click, each in the first row that has room for it.
class Chips : public QWidget {
    Q_OBJECT

public:
    using QWidget::QWidget;

    void setTexts(const QStringList& texts);

signals:
    void picked(const QString& text);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void arrange();
};

} // namespace tintype
