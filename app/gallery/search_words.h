#pragma once

#include <QStringList>

#include <functional>

namespace tintype {

/// The words of a text as the index keeps them: without case, accents or punctuation, and with a space between them.
/// In scripts that are written without spaces, each character is a word.
QString search_words(const QString& text);

/// Every word of the index that has this start, or none to leave the matter to FTS5.
using Completions = std::function<QStringList(const QString& start)>;

/// The FTS5 expression for what a user typed: every term must occur, as the start of a word or, in quotes, exactly.
/// Empty if it holds no word.
QString search_expression(const QString& typed, const Completions& completions);

enum class Facet : char { favourite = 'f', folder = 'd', model = 'm', origin = 'o', tag = 't' };

/// A word that stands for one value of a filter, and that no text can produce. Filters and text are thus one query.
QString facet_word(Facet facet, const QString& value = {});

} // namespace tintype
