#include "core/join/partition_joiner.h"

#include <algorithm>
#include <memory>

#include "core/base/status.h"
#include "core/row/record.h"
#include "core/shuffle/partitioner.h"
#include "core/shuffle/segment_source.h"
#include "core/shuffle/segment_writer.h"

namespace tenon {
namespace {

// Each split leaves a frequent key with one in kFanOut of the keys that shared its partition.
constexpr uint32_t kFanOut = 64;
constexpr int kMaxDepth = 8;

uint64_t RowsOf(const PartitionJoiner::Inputs& inputs) {
  return inputs[kLeft].volume.rows + inputs[kRight].volume.rows;
}

int SmallerSide(const PartitionJoiner::Inputs& inputs) {
  return HashTable::BytesFor(inputs[kLeft].volume) < HashTable::BytesFor(inputs[kRight].volume)
             ? kLeft
             : kRight;
}

}  // namespace

absl::StatusOr<Marks> PartitionJoiner::JoinSlice(const Inputs& inputs, int sliced_side) {
  const int table_side = OtherSide(sliced_side);
  TENON_ASSIGN_OR_RETURN(Marks marks, Marks::Create(context_.pool, inputs[table_side].volume.rows));
  TENON_RETURN_IF_ERROR(JoinWithTableOf(inputs, table_side, &marks));
  return marks;
}

bool PartitionJoiner::FitsInTable(const Partition& partition) const {
  return Fits(partition.volume, HashTable::kBytesPerRow, context_.budget.task_bytes);
}

absl::Status PartitionJoiner::Join(const Inputs& inputs, int depth) {
  if (RowsOf(inputs) == 0) return absl::OkStatus();
  const int table_side = SmallerSide(inputs);
  if (FitsInTable(inputs[table_side]) || depth == kMaxDepth) {
    return JoinWithTableOf(inputs, table_side, nullptr);
  }
  return Resplit(inputs, depth);
}

absl::Status PartitionJoiner::Resplit(const Inputs& inputs, int depth) {
  ++stats_.resplits;
  const SpillTarget spill = spill_.ForTemporaryData();
  std::array<std::unique_ptr<SegmentSource>, 2> sources;
  std::array<std::vector<Volume>, 2> volumes;
  for (const int side : {kLeft, kRight}) {
    SegmentWriter writer(context_, spill, kFanOut);
    const auto add = [&](const Batch& batch) -> absl::StatusOr<bool> {
      std::array<uint32_t, kMaxBatchRows> partitions;
      PartitionByHash(batch, kFanOut, depth + 1, partitions.data());
      TENON_RETURN_IF_ERROR(writer.Add(batch, partitions.data()));
      return true;
    };
    TENON_RETURN_IF_ERROR(inputs[side].ReadRows(output_.rules().widths[side], add));
    TENON_ASSIGN_OR_RETURN(Segments segments, writer.Finish());
    sources[side] = std::make_unique<SegmentSource>(context_, std::move(segments));
    volumes[side] = writer.volumes();
  }

  for (uint32_t index = 0; index < kFanOut; ++index) {
    const Inputs parts = {Partition{sources[kLeft].get(), index, volumes[kLeft][index]},
                          Partition{sources[kRight].get(), index, volumes[kRight][index]}};
    // The larger side counts too: a stray key there would make its piece read all of the other.
    const bool is_undivided = RowsOf(parts) == RowsOf(inputs);
    TENON_RETURN_IF_ERROR(Join(parts, is_undivided ? kMaxDepth : depth + 1));
  }
  return absl::OkStatus();
}

absl::Status PartitionJoiner::JoinWithTableOf(const Inputs& inputs, int table_side,
                                              Marks* shared_marks) {
  const JoinRules& rules = output_.rules();
  const int other_side = OtherSide(table_side);
  const bool is_whole = FitsInTable(inputs[table_side]);
  const Prober::Emits emits = {rules.pairs,
                               is_whole ? rules.alone[other_side] : v1::HashJoin::ALONE_NONE};
  TENON_RETURN_IF_ERROR(
      ForEachPiece(context_, inputs[table_side], HashTable::kBytesPerRow, [&](const Piece& piece) {
        TENON_ASSIGN_OR_RETURN(const Marks marks,
                               ProbePiece(piece, inputs[other_side], other_side, emits, is_whole));
        if (shared_marks == nullptr) return Settle(table_side, piece, marks);
        std::string scratch;
        return shared_marks->Merge(marks.Encode(scratch), piece.first_row);
      }));
  if (is_whole) return absl::OkStatus();

  // No piece could tell whether a streamed row matched in another. A second pass, with the sides
  // swapped, finds out without a mark for every streamed row in memory at once.
  ++stats_.piecewise_joins;
  return ForEachPiece(context_, inputs[other_side], HashTable::kBytesPerRow,
                      [&](const Piece& piece) {
                        TENON_ASSIGN_OR_RETURN(const Marks marks,
                                               ProbePiece(piece, inputs[table_side], table_side, {},
                                                          /*settles_streamed=*/false));
                        return Settle(other_side, piece, marks);
                      });
}

absl::StatusOr<Marks> PartitionJoiner::ProbePiece(const Piece& piece, const Partition& streamed,
                                                  int streamed_side, Prober::Emits emits,
                                                  bool settles_streamed) {
  const JoinRules& rules = output_.rules();
  HashTable table;
  TENON_RETURN_IF_ERROR(
      table.Reset(context_.pool, rules.widths[OtherSide(streamed_side)], {{piece.block}}));
  TENON_RETURN_IF_ERROR(table.BuildShard(0));
  TENON_ASSIGN_OR_RETURN(Marks marks, Marks::Create(context_.pool, piece.block.rows));

  Prober prober(table, marks, streamed_side, emits, output_);
  const uint64_t keyed_rows = table.rows_with_keys();
  const bool needs_every_row = settles_streamed || (emits.pairs && keyed_rows != 0);
  TENON_RETURN_IF_ERROR(streamed.ReadRows(
      rules.widths[streamed_side], [&](const Batch& batch) -> absl::StatusOr<bool> {
        TENON_RETURN_IF_ERROR(context_.CheckCancelled());
        TENON_RETURN_IF_ERROR(prober.Probe(batch));
        // Stopping once all is marked keeps a semi join of one huge key from being quadratic.
        return needs_every_row || prober.marked_rows() < keyed_rows;
      }));
  if (settles_streamed) stats_.matched_rows[streamed_side] += prober.matched_rows();
  return marks;
}

absl::Status PartitionJoiner::Settle(int side, const Piece& piece, const Marks& marks) {
  stats_.matched_rows[side] += marks.Count();
  if (output_.rules().alone[side] == v1::HashJoin::ALONE_NONE) return absl::OkStatus();
  BatchBuilder builder;
  uint64_t row = 0;
  for (absl::string_view records = piece.block.records; !records.empty();) {
    const Batch& batch = DecodeNext(records, output_.rules().widths[side], builder);
    TENON_RETURN_IF_ERROR(output_.EmitAlone(side, batch, marks, row));
    row += batch.rows;
  }
  return absl::OkStatus();
}

}  // namespace tenon
