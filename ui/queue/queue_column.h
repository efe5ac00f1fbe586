#pragma once

#include "app/jobs/job_queue.h"

#include <QLabel>
#include <QPushButton>
#include <QWidget>

namespace tintype {

/// The jobs still to do, over Pause and Clear.
class QueueColumn : public QWidget {
    Q_OBJECT

public:
    QueueColumn(JobQueue& queue, QWidget* parent);

private:
    void refresh();

    JobQueue& queue_;
    QLabel* state_;
    QLabel* empty_;
    QPushButton* pause_;
    QPushButton* clear_;
};

} // namespace tintype
