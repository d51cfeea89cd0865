// The functions of one text: case, trimming, parts, replacement and LIKE.

#include <algorithm>
#include <optional>

#include "absl/strings/match.h"
#include "core/expr/characters.h"
#include "core/expr/functions.h"
#include "core/expr/like.h"
#include "core/expr/program.h"

namespace tenon {
namespace {

constexpr size_t kNotFound = absl::string_view::npos;

// A part of a cell is padded, as the cell is.
Cell PartCell(absl::string_view part) { return Cell::Of(part.data(), part.size()); }

const Node* BuildCastText(Program& program, absl::string_view /*name*/, const Nodes& arguments) {
  return program.Convert(arguments[0], Type::kText);
}

const Node* BuildLength(Program& program, absl::string_view /*name*/, const Nodes& arguments) {
  return program.Map<Number, Cell>(Fails::kNever, arguments, [](const Node&, const Cell& text) {
    return Number{{CountCharacters(text.view()), 0}};
  });
}

const Node* BuildChangeCase(Program& program, absl::string_view name, const Nodes& arguments) {
  const LetterCase letter_case = name == "upper" ? LetterCase::kUpper : LetterCase::kLower;
  return program.Map<Cell, Cell>(
      Fails::kNever, arguments, [letter_case](BufferedNode<Cell>& node, const Cell& text) {
        if (text.size > kMaxTextBytes) return node.Fail<Cell>(Problem::kTooLong);
        char* to = node.arena().Reserve(2 * size_t{text.size});
        return node.arena().Commit(ChangeCase(text.view(), letter_case, to));
      });
}

// Drops from the chosen ends the characters, given as their bytes, for which `drops` is true.
struct Trimmer {
  template <typename Predicate>
  Cell operator()(absl::string_view text, Predicate drops) const {
    while (front && !text.empty()) {
      const absl::string_view rest = SkipCharacters(text, 1);
      if (!drops(text.substr(0, text.size() - rest.size()))) break;
      text = rest;
    }
    while (back && !text.empty()) {
      size_t last = text.size() - 1;
      while (last > 0 && IsContinuationByte(text[last])) --last;
      if (!drops(text.substr(last))) break;
      text = text.substr(0, last);
    }
    return PartCell(text);
  }

  bool front;
  bool back;
};

const Node* BuildTrim(Program& program, absl::string_view name, const Nodes& arguments) {
  const Trimmer trim = {.front = name != "rtrim", .back = name != "ltrim"};
  if (arguments.size() == 1) {
    return program.Map<Cell, Cell>(Fails::kNever, arguments, [trim](const Node&, const Cell& text) {
      return trim(text.view(), [](absl::string_view character) {
        return IsWhiteSpace(FirstCharacter(character).code_point);
      });
    });
  }
  return program.Map<Cell, Cell, Cell>(
      Fails::kNever, arguments, [trim](const Node&, const Cell& text, const Cell& unwanted) {
        return trim(text.view(), [&unwanted](absl::string_view character) {
          return absl::StrContains(unwanted.view(), character);
        });
      });
}

// A whole number that `allowed` accepts, with no scale, and clamped as by ToClampedInteger. It is a
// node of its own so that a constant is checked once, and then cannot fail.
const Node* WholeNumber(Program& program, const Node* number, bool (*allowed)(int64_t)) {
  return program.Map<Number, Number>(
      Fails::kSometimes, {number}, [allowed](const Node& node, const Number& value) {
        const std::optional<int64_t> whole = ToClampedInteger(value);
        if (!whole) return node.Fail<Number>(Problem::kFraction, 0);
        return allowed(*whole) ? Number{{*whole, 0}} : node.Fail<Number>(Problem::kOutOfRange, 0);
      });
}

Cell Substring(absl::string_view text, int64_t start, std::optional<int64_t> length) {
  // Negative if the range starts before the text does.
  const int64_t skipped =
      start < 0 ? static_cast<int64_t>(CountCharacters(text)) + start : start - 1;
  text = SkipCharacters(text, skipped);
  if (length)
    text.remove_suffix(SkipCharacters(text, *length + std::min<int64_t>(skipped, 0)).size());
  return PartCell(text);
}

const Node* BuildSubstr(Program& program, absl::string_view /*name*/, const Nodes& arguments) {
  const Node* start = WholeNumber(program, arguments[1], [](int64_t) { return true; });
  if (arguments.size() == 2) {
    return program.Map<Cell, Cell, Number>(Fails::kNever, {arguments[0], start},
                                           [](const Node&, const Cell& text, const Number& from) {
                                             return Substring(text.view(), from.coefficient,
                                                              std::nullopt);
                                           });
  }
  const Node* length = WholeNumber(program, arguments[2], [](int64_t count) { return count >= 0; });
  return program.Map<Cell, Cell, Number, Number>(
      Fails::kNever, {arguments[0], start, length},
      [](const Node&, const Cell& text, const Number& from, const Number& count) {
        return Substring(text.view(), from.coefficient, count.coefficient);
      });
}

// Takes the text before the first `separator`, and the separator. Nothing if there is none.
std::optional<absl::string_view> ConsumePart(absl::string_view& text, absl::string_view separator) {
  const size_t found = separator.empty() ? kNotFound : text.find(separator);
  if (found == kNotFound) return std::nullopt;
  const absl::string_view part = text.substr(0, found);
  text.remove_prefix(found + separator.size());
  return part;
}

int64_t CountOccurrences(absl::string_view text, absl::string_view wanted) {
  int64_t count = 0;
  while (ConsumePart(text, wanted)) ++count;
  return count;
}

Cell SplitPart(absl::string_view text, absl::string_view separator, int64_t position) {
  if (position < 0) position += CountOccurrences(text, separator) + 2;
  while (position > 1 && ConsumePart(text, separator)) --position;
  if (position != 1) return Cell::Of(kNoBytes, 0);
  return PartCell(ConsumePart(text, separator).value_or(text));
}

const Node* BuildSplitPart(Program& program, absl::string_view /*name*/, const Nodes& arguments) {
  const Node* position = WholeNumber(program, arguments[2], [](int64_t at) { return at != 0; });
  return program.Map<Cell, Cell, Cell, Number>(
      Fails::kNever, {arguments[0], arguments[1], position},
      [](const Node&, const Cell& text, const Cell& separator, const Number& at) {
        return SplitPart(text.view(), separator.view(), at.coefficient);
      });
}

Cell Replace(BufferedNode<Cell>& node, const Cell& text, const Cell& old, const Cell& with) {
  const size_t count = CountOccurrences(text.view(), old.view());
  if (count == 0) return text;
  const size_t bytes = text.size - count * old.size + count * with.size;
  // Nested calls multiply the size of every row, so growth is limited for the batch as a whole.
  if (bytes > kMaxTextBytes || (bytes > text.size && !node.Grow(bytes - text.size))) {
    return node.Fail<Cell>(Problem::kTooLong);
  }
  char* to = node.arena().Reserve(bytes);
  absl::string_view rest = text.view();
  while (const std::optional<absl::string_view> part = ConsumePart(rest, old.view())) {
    to = CopyPadded(with, CopyPadded(PartCell(*part), to));
  }
  return node.arena().Commit(CopyPadded(PartCell(rest), to));
}

const Node* BuildReplace(Program& program, absl::string_view /*name*/, const Nodes& arguments) {
  return program.Map<Cell, Cell, Cell, Cell>(Fails::kNever, arguments, Replace);
}

const Node* BuildLike(Program& program, absl::string_view /*name*/, const Nodes& arguments) {
  const Nodes texts = program.Convert(arguments, Type::kText);
  absl::string_view escape;
  if (texts.size() == 3) {
    if (texts[2]->is_constant_value()) escape = texts[2]->values<Cell>()[0].view();
    if (CountCharacters(escape) != 1) return program.Refuse("ESCAPE needs one fixed character");
  }
  LikePattern pattern;
  if (texts[1]->is_constant_value()) {
    if (!pattern.Assign(texts[1]->values<Cell>()[0].view(), escape)) {
      return program.Refuse("the LIKE pattern ends in its escape character");
    }
    return program.Map<Truth, Cell>(
        Fails::kNever, {texts[0]},
        [pattern](const Node&, const Cell& text) { return Truth{pattern.Matches(text.view())}; });
  }
  return program.Map<Truth, Cell, Cell>(
      escape.empty() ? Fails::kNever : Fails::kSometimes, {texts[0], texts[1]},
      [pattern, escape](const Node& node, const Cell& text, const Cell& written) mutable {
        if (!pattern.Assign(written.view(), escape))
          return node.Fail<Truth>(Problem::kBadPattern, 1);
        return Truth{pattern.Matches(text.view())};
      });
}

constexpr Function kFunctions[] = {
    {"cast text", 1, 1, BuildCastText}, {"length", 1, 1, BuildLength},
    {"lower", 1, 1, BuildChangeCase},   {"upper", 1, 1, BuildChangeCase},
    {"trim", 1, 2, BuildTrim},          {"ltrim", 1, 2, BuildTrim},
    {"rtrim", 1, 2, BuildTrim},         {"substr", 2, 3, BuildSubstr},
    {"substring", 2, 3, BuildSubstr},   {"split_part", 3, 3, BuildSplitPart},
    {"replace", 3, 3, BuildReplace},    {"like", 2, 3, BuildLike},
};

}  // namespace

absl::Span<const Function> TextFunctions() { return kFunctions; }

}  // namespace tenon
