// date() and the cast to DATE.

#include <optional>

#include "absl/strings/str_cat.h"
#include "core/base/text.h"
#include "core/expr/dates.h"
#include "core/expr/functions.h"
#include "core/expr/program.h"

namespace tenon {
namespace {

Cell Print(const DateTime& date, Arena& arena) {
  return arena.Commit(PrintIso(date, arena.Reserve(kMaxIsoBytes)));
}

const Node* BuildDate(Program& program, absl::string_view /*name*/, const Nodes& arguments) {
  const Nodes texts = program.Convert(arguments, Type::kText);
  if (texts[1]->is_constant_value()) {
    if (const auto unknown = FindUnknownDirective(texts[1]->values<Cell>()[0].view())) {
      return program.Refuse(absl::StrCat("date() does not know the directive ", Quoted(*unknown)));
    }
  }
  return program.Map<Cell, Cell, Cell>(
      Fails::kSometimes, texts, [](BufferedNode<Cell>& node, const Cell& text, const Cell& format) {
        const std::optional<DateTime> date = ParseDate(text.view(), format.view());
        if (date) return Print(*date, node.arena());
        return FindUnknownDirective(format.view()) ? node.Fail<Cell>(Problem::kBadDateFormat, 1)
                                                   : node.Fail<Cell>(Problem::kBadDate, 0);
      });
}

const Node* BuildCastDate(Program& program, absl::string_view /*name*/, const Nodes& arguments) {
  return program.Map<Cell, Cell>(
      Fails::kSometimes, arguments, [](BufferedNode<Cell>& node, const Cell& text) {
        const std::optional<DateTime> date = ParseIsoDay(text.view());
        return date ? Print(*date, node.arena()) : node.Fail<Cell>(Problem::kBadIsoDate, 0);
      });
}

constexpr Function kFunctions[] = {
    {"date", 2, 2, BuildDate},
    {"cast date", 1, 1, BuildCastDate},
};

}  // namespace

absl::Span<const Function> DateFunctions() { return kFunctions; }

}  // namespace tenon
