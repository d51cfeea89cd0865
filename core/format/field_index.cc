#include "core/format/field_index.h"

#include <algorithm>
#include <bit>

// Highway compiles the rest of this file once for each instruction set, and picks at run time.
// These ones gain nothing over their neighbours here.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
// Older versions leave this one out unless asked.
#define HWY_WANT_AVX3_DL
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/format/field_index.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Text is read in blocks of 64 bytes, and a mask has one bit for each, the first byte's lowest.
constexpr size_t kBlockBytes = 64;

template <typename Test>
HWY_INLINE uint64_t MaskOf(const char* block, Test test) {
  const hn::CappedTag<int8_t, kBlockBytes> d;
  uint64_t mask = 0;
  HWY_UNROLL(4)
  for (size_t at = 0; at < kBlockBytes; at += hn::Lanes(d)) {
    uint64_t bits = 0;
    const auto bytes = hn::LoadU(d, reinterpret_cast<const int8_t*>(block + at));
    hn::StoreMaskBits(d, test(d, bytes), reinterpret_cast<uint8_t*>(&bits));
    mask |= bits << at;
  }
  return mask;
}

HWY_INLINE uint64_t MaskOfByte(const char* block, char byte) {
  return MaskOf(block, [byte](auto d, auto bytes) HWY_ATTR {
    return hn::Eq(bytes, hn::Set(d, static_cast<int8_t>(byte)));
  });
}

HWY_INLINE uint64_t MaskOfNonAscii(const char* block) {
  return MaskOf(block, [](auto d, auto bytes) HWY_ATTR { return hn::Lt(bytes, hn::Zero(d)); });
}

// Marks the byte after each marked one. `carry` passes the last bit on to the next block.
HWY_INLINE uint64_t After(uint64_t mask, uint64_t& carry) {
  const uint64_t shifted = mask << 1 | carry;
  carry = mask >> 63;
  return shifted;
}

// Sets each bit to the parity of the bits up to it:  a,"b,c",d
//                                                    001111000
HWY_INLINE uint64_t PrefixParity(uint64_t mask) {
  HWY_UNROLL(6)
  for (int shift = 1; shift < 64; shift *= 2) mask ^= mask << shift;
  return mask;
}

// Follows the quoting from block to block.
class QuoteTracker {
 public:
  // Whether a block with no quotes still needs Step.
  bool busy() const { return (inside_ | close_carry_) != 0; }

  // Returns the mask of quoted bytes. `separators` are delimiters, CRs and LFs, quoted or not, and
  // `after_separators` the bytes that follow them.
  HWY_INLINE uint64_t Step(uint64_t quotes, uint64_t separators, uint64_t after_separators,
                           uint64_t valid) {
    const uint64_t inside = PrefixParity(quotes) ^ inside_;
    inside_ = static_cast<uint64_t>(static_cast<int64_t>(inside) >> 63);
    // A doubled quote counts as a close and an open.
    const uint64_t opens = quotes & inside;
    const uint64_t after_closes = After(quotes & ~inside, close_carry_);
    const uint64_t special = separators | quotes;
    misplaced_ |= (opens & ~after_separators & ~after_closes) | (after_closes & ~special & valid);

    // Adding one just past a field's opening quote carries over ordinary bytes, and stops at the
    // first special one. If that is the closing quote, the quotes were not needed.
    uint64_t sum = 0;
    const uint64_t starts = After(opens & ~after_closes, start_carry_);
    start_carry_ |= static_cast<uint64_t>(__builtin_add_overflow(~special, starts, &sum));
    needless_ |= After(sum & quotes, needless_carry_) & ~quotes;
    return inside;
  }

  bool saw_misplaced() const { return misplaced_ != 0; }
  bool saw_needless() const { return needless_ != 0; }

 private:
  uint64_t inside_ = 0;
  uint64_t close_carry_ = 0;
  uint64_t start_carry_ = 0;
  uint64_t needless_carry_ = 0;
  uint64_t misplaced_ = 0;
  uint64_t needless_ = 0;
};

// Appends `base` plus the position of each set bit, and writes up to 64 entries in all: a fixed
// number of spare stores costs less than a branch that cannot be predicted.
HWY_INLINE uint32_t* AppendPositions(uint64_t mask, uint32_t base, uint32_t* out) {
  uint32_t* const end = out + hwy::PopCount(mask);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  // These processors pack the chosen bytes of a vector in one instruction.
  const hn::FixedTag<uint8_t, kBlockBytes> bytes;
  const hn::FixedTag<uint32_t, 16> words;
  const auto chosen = hn::LoadMaskBits(bytes, reinterpret_cast<const uint8_t*>(&mask));
  HWY_ALIGN uint8_t positions[kBlockBytes];
  hn::Store(hn::Compress(hn::Iota(bytes, 0), chosen), bytes, positions);
  const uint8_t* next = positions;
  do {
    const auto widened = hn::PromoteTo(words, hn::Load(hn::FixedTag<uint8_t, 16>(), next));
    hn::StoreU(hn::Add(widened, hn::Set(words, base)), words, out);
    next += 16;
    out += 16;
  } while (out < end);
#else
  do {
    HWY_UNROLL(4)
    for (int i = 0; i < 4; ++i, mask &= mask - 1) *out++ = base + std::countr_zero(mask);
  } while (out < end);
#endif
  return end;
}

}  // namespace

void IndexFields(absl::string_view text, char delimiter, const char* quote, FieldIndex& index) {
  const uint64_t quoting = quote != nullptr ? ~uint64_t{0} : 0;
  const char quote_byte = quote != nullptr ? *quote : '"';
  uint32_t* out = index.ends.data();
  QuoteTracker tracker;
  uint64_t separator_carry = 1;
  uint64_t cr_carry = 0;
  uint64_t non_ascii = 0;
  uint64_t any_quotes = 0;
  size_t quoted_line_ends = 0;
  size_t row_ends = 0;

  for (size_t at = 0; at < text.size(); at += kBlockBytes) {
    const char* block = text.data() + at;
    const uint64_t valid = ~uint64_t{0} >> (kBlockBytes - std::min(kBlockBytes, text.size() - at));
    const uint64_t crs = MaskOfByte(block, '\r') & valid;
    const uint64_t lfs = MaskOfByte(block, '\n') & valid;
    const uint64_t quotes = MaskOfByte(block, quote_byte) & valid & quoting;
    uint64_t delimiters = MaskOfByte(block, delimiter) & valid;
    uint64_t line_ends = crs | (lfs & ~After(crs, cr_carry));
    non_ascii |= MaskOfNonAscii(block) & valid;

    const uint64_t separators = delimiters | crs | lfs;
    const uint64_t after_separators = After(separators, separator_carry);
    if (quotes != 0 || tracker.busy()) {
      const uint64_t inside = tracker.Step(quotes, separators, after_separators, valid);
      any_quotes |= quotes;
      quoted_line_ends += hwy::PopCount(line_ends & inside);
      delimiters &= ~inside;
      line_ends &= ~inside;
    }
    row_ends += hwy::PopCount(line_ends);
    out = AppendPositions(delimiters | line_ends, at, out);
  }

  index.count = out - index.ends.data();
  index.row_ends = row_ends;
  index.malformed = tracker.saw_misplaced();
  index.has_quotes = any_quotes != 0;
  index.quoted_line_ends = quoted_line_ends;
  index.has_needless_quotes = tracker.saw_needless();
  index.is_ascii = non_ascii == 0;
}

}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {

HWY_EXPORT(IndexFields);

void IndexFields(absl::string_view text, char delimiter, const char* quote, FieldIndex& index) {
  // Every byte may end a field, and the last block writes spare entries.
  if (index.ends.size() < text.size() + 64) index.ends.resize(text.size() + 64);
  HWY_DYNAMIC_DISPATCH(IndexFields)(text, delimiter, quote, index);
}

}  // namespace tenon
#endif
