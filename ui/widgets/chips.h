#pragma once

#include <QStringList>
#include <QWidget>

namespace tintype {

/// Short texts to click, which wrap like words.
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
