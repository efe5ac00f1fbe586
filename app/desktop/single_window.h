#pragma once

#include <QLocalServer>
#include <QLockFile>

#include <filesystem>

namespace tintype {

/// Sees to it that a data folder has one window, since two would both draw its queue.
class SingleWindow : public QObject {
    Q_OBJECT

public:
    explicit SingleWindow(const std::filesystem::path& data);

    /// Returns true if this program is now that window. Otherwise the window has been handed `file`, which may be
    /// empty. Waits for one that is starting or ending, and throws if it never answers.
    bool claim(const std::filesystem::path& file);
    /// Later launches wait until this object is gone, and then become the window.
    void stopAnswering() { server_.close(); }

signals:
    /// Another launch wants the window raised, and `file` opened unless that is empty.
    void launched(const std::filesystem::path& file);

protected:
    /// macOS starts no second program for a file, but sends the first an event.
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    bool handOver(const std::filesystem::path& file) const;
    void answer();

    QString name_;
    QLockFile lock_;
    QLocalServer server_;
};

} // namespace tintype
