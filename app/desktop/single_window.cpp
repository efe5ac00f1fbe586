#include "app/desktop/single_window.h"

#include "app/support/text.h"

#include <QCoreApplication>
#include <QCryptographicHash>
#include <QDataStream>
#include <QDeadlineTimer>
#include <QFileOpenEvent>
#include <QLocalSocket>

namespace tintype {
namespace {

/// Longer than an ending window waits for its picture.
constexpr auto claim_patience = std::chrono::seconds(30);
constexpr int answer_patience_ms = 30'000;
constexpr int lock_poll_ms = 100;
/// Wayland lets a window come forward only with the token of the click that started the launch. Qt looks for it here.
constexpr const char* activation_token = "XDG_ACTIVATION_TOKEN";

QString socket_name(const std::filesystem::path& data) {
    std::error_code ignored;
    std::filesystem::create_directories(data, ignored);
    const QByteArray folder = path_to_qt(std::filesystem::weakly_canonical(data, ignored)).toUtf8();
    return "tintype-" + QCryptographicHash::hash(folder, QCryptographicHash::Sha256).toHex().first(16);
}

} // namespace

SingleWindow::SingleWindow(const std::filesystem::path& data)
    : name_(socket_name(data)), lock_(path_to_qt(data / "window.lock")) {
    lock_.setStaleLockTime(0); // It is stale only once its process has gone.
    server_.setSocketOptions(QLocalServer::UserAccessOption);
    connect(&server_, &QLocalServer::newConnection, this, &SingleWindow::answer);
    QCoreApplication::instance()->installEventFilter(this);
}

bool SingleWindow::eventFilter(QObject*, QEvent* event) {
    if (event->type() != QEvent::FileOpen)
        return false;
    emit launched(path_from_qt(static_cast<QFileOpenEvent*>(event)->file()));
    return true;
}

bool SingleWindow::claim(const std::filesystem::path& file) {
    for (const QDeadlineTimer deadline(claim_patience); !deadline.hasExpired();) {
        if (handOver(file))
            return false;
        // On a full disk no lock can be written, and the socket alone must do.
        if (lock_.tryLock(lock_poll_ms) || lock_.error() != QLockFile::LockFailedError) {
            QLocalServer::removeServer(name_);
            server_.listen(name_);
            return true;
        }
    }
    throw failure("Tintype is already running with this data folder, but does not answer.",
                  "Close or end it, and start again.");
}

bool SingleWindow::handOver(const std::filesystem::path& file) const {
    QLocalSocket socket;
    socket.connectToServer(name_);
    if (!socket.waitForConnected(answer_patience_ms))
        return false;
    QDataStream stream(&socket);
    stream << path_to_qt(absolute_path(file)) << qgetenv(activation_token);
    return socket.waitForReadyRead(answer_patience_ms);
}

void SingleWindow::answer() {
    while (QLocalSocket* socket = server_.nextPendingConnection()) {
        connect(socket, &QLocalSocket::disconnected, socket, &QObject::deleteLater);
        connect(socket, &QLocalSocket::readyRead, this, [this, socket] {
            QString file;
            QByteArray token;
            QDataStream stream(socket);
            stream.startTransaction();
            stream >> file >> token;
            if (!stream.commitTransaction())
                return;
            socket->write("\n");
            socket->disconnectFromServer();
            if (!token.isEmpty())
                qputenv(activation_token, token);
            emit launched(path_from_qt(file));
        });
    }
}

} // namespace tintype
