#include "core/storage/paths.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <filesystem>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/base/status.h"
#include "core/base/text.h"

namespace tenon {
namespace {

// As in the kernel.
constexpr int kMaxLinksFollowed = 40;

absl::StatusOr<std::string> PathOfUri(absl::string_view uri, absl::string_view scheme) {
  absl::string_view rest = uri.substr(scheme.size() + 3);
  if (!absl::EqualsIgnoreCase(scheme, "file")) {
    return absl::UnimplementedError(absl::StrCat(
        "cannot use ", Printable(uri), ": ", scheme, ":// is not supported\n",
        "  Use a local or mounted path, or a pipe from or to that store's own client."));
  }
  absl::ConsumePrefix(&rest, "localhost");
  if (!absl::StartsWith(rest, "/")) {
    return absl::InvalidArgumentError(absl::StrCat(
        Printable(uri), " names a host\n  A local file's URI has three slashes: file:///path."));
  }
  return PercentDecode(rest);
}

// Puts the components of `path` on a stack, the first on top.
void PushComponents(absl::string_view path, std::vector<std::string>& stack) {
  const std::vector<std::string> components = absl::StrSplit(path, '/', absl::SkipEmpty());
  stack.insert(stack.end(), components.rbegin(), components.rend());
}

}  // namespace

absl::StatusOr<std::string> AbsolutePath(absl::string_view working_directory,
                                         absl::string_view name) {
  if (name.empty()) return absl::InvalidArgumentError("a path is empty");
  std::string path(name);
  const absl::string_view scheme = name.substr(0, name.find("://"));
  if (!scheme.empty() && scheme != name && std::ranges::all_of(scheme, absl::ascii_isalnum)) {
    TENON_ASSIGN_OR_RETURN(path, PathOfUri(name, scheme));
  }
  if (path[0] != '/') path = JoinPath(working_directory, path);
  if (path[0] != '/') {
    return absl::InvalidArgumentError(absl::StrCat(
        Printable(name), " is a relative path, but the job has no absolute working directory"));
  }
  if (absl::StrContains(path, '\0')) {
    return absl::InvalidArgumentError(absl::StrCat("the path ", Quoted(path), " holds a NUL byte"));
  }
  return path;
}

std::string JoinPath(absl::string_view folder, absl::string_view name) {
  return absl::StrCat(folder, folder.empty() || folder.back() == '/' ? "" : "/", name);
}

std::string ParentOf(absl::string_view path) {
  return std::string(path.substr(0, std::max<size_t>(path.rfind('/'), 1)));
}

absl::string_view BaseName(absl::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string ExtensionOf(absl::string_view path) {
  const absl::string_view name = BaseName(path);
  return absl::AsciiStrToLower(name.substr(std::min(name.rfind('.'), name.size())));
}

bool IsWithin(absl::string_view path, absl::string_view folder) {
  return absl::ConsumePrefix(&path, folder) && (path.empty() || path[0] == '/' || folder == "/");
}

// std::filesystem::weakly_canonical would not follow a link whose target is missing.
absl::StatusOr<std::string> RealPath(const std::string& path) {
  std::string real = "/";
  std::vector<std::string> pending;
  PushComponents(path, pending);
  for (int links = 0; !pending.empty();) {
    const std::string name = std::move(pending.back());
    pending.pop_back();
    if (name == ".") continue;
    std::string next = name == ".." ? ParentOf(real) : JoinPath(real, name);
    std::error_code not_a_link;
    const std::string target = std::filesystem::read_symlink(next, not_a_link);
    if (not_a_link) {
      real = std::move(next);
      continue;
    }
    if (++links > kMaxLinksFollowed) return SystemError(ELOOP, "follow", path);
    if (target[0] == '/') real.resize(1);
    PushComponents(target, pending);
  }
  return real;
}

std::optional<int> DescriptorNamedBy(absl::string_view path) {
  if (path == "/dev/stdin") return STDIN_FILENO;
  if (path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  int descriptor = 0;
  if ((absl::ConsumePrefix(&path, "/dev/fd/") || absl::ConsumePrefix(&path, "/proc/self/fd/")) &&
      absl::SimpleAtoi(path, &descriptor)) {
    return descriptor;
  }
  return std::nullopt;
}

std::string PercentDecode(absl::string_view text) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<uint8_t>(text[at]);
    if (byte == '%' && at + 2 < text.size() && absl::ascii_isxdigit(text[at + 1]) &&
        absl::ascii_isxdigit(text[at + 2])) {
      std::from_chars(text.data() + at + 1, text.data() + at + 3, byte, 16);
      at += 2;
    }
    decoded.push_back(static_cast<char>(byte));
  }
  return decoded;
}

}  // namespace tenon
