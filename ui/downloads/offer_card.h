#pragma once

#include "app/session.h"

#include <QComboBox>
#include <QFrame>
#include <QLabel>
#include <QPushButton>

namespace tintype {

/// What there is to know before a download, and the button that starts it.
class OfferCard : public QFrame {
    Q_OBJECT

public:
    OfferCard(Session& session, QWidget* parent);

    void setOffer(const Offer& offer);
    /// A model of the catalogue with a choice of quantisations. It starts with the one that suits this computer.
    void setModel(const QString& id);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void display(const Offer& offer);
    void suggest(const Computer& computer);
    void refresh();

    Session& session_;
    Offer offer_;
    QString model_;       ///< Empty unless there is a choice.
    bool chosen_ = false; ///< By the user.
    QLabel* title_;
    QLabel* kind_;
    QLabel* best_;
    QLabel* about_;
    QLabel* facts_;
    QLabel* warning_;
    QComboBox* quantisation_;
    QPushButton* get_;
};

} // namespace tintype
