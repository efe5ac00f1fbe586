#pragma once

// Compiled once, for the app, the window and their tests. Every file still includes what it uses.

#include <QAbstractListModel>
#include <QApplication>
#include <QBoxLayout>
#include <QComboBox>
#include <QDir>
#include <QFile>
#include <QImage>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLabel>
#include <QListView>
#include <QPainter>
#include <QProcess>
#include <QPushButton>
#include <QThreadPool>
#include <QTimer>
#include <QWidget>
#include <QtEvents>

#include <deque>
#include <filesystem>
#include <functional>
#include <optional>
#include <variant>
