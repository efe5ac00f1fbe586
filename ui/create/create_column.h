#pragma once

#include "app/session.h"
#include "app/studio/form_state.h"

#include <QLabel>
#include <QPushButton>
#include <QTimer>
#include <QWidget>

namespace tintype {

class CreateForm;

/// The form over its buttons. It keeps the form between starts, tells what it comes to, and queues it.
class CreateColumn : public QWidget {
    Q_OBJECT

public:
    CreateColumn(Session& session, QWidget* parent);
    ~CreateColumn() override;

    CreateForm& form() { return *form_; }
    /// Adds the device and the folder.
    void enqueue(Job job);
    /// Lends the form to a queued job, until that is updated or left as it was.
    void edit(const Job& job);

signals:
    /// With the job's warnings, unless they are those of the job before.
    void queued(const QStringList& warnings);
    void refused(const tintype::Error& error);
    void notKept(const tintype::Error& error);

private:
    struct Editing {
        JobId job;
        FormState before;
    };

    /// Without the list and the axes, unless they belong to the job that is being edited.
    Batch batchToGenerate() const;
    void cancel();
    void generate();
    void openBatchDialog();
    void submit(Job job, const Prompts& typed);
    void stopEditing();
    void settle();
    void refresh();

    Session& session_;
    Studio studio_;
    CreateForm* form_;
    QLabel* outlook_;
    QLabel* fit_;
    QPushButton* generate_;
    QPushButton* batch_;
    QPushButton* cancel_;
    QTimer settling_;
    std::shared_ptr<ModelFinder> finder_; ///< Spares each forecast the checks of the last. Only background_ uses it.
    QStringList warned_;
    std::optional<Forecast> forecast_;
    std::optional<Editing> editing_;
    Background background_;
};

} // namespace tintype
