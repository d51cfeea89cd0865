#include "coordinator/job_output.h"

#include "core/base/status.h"
#include "core/storage/file_steps.h"
#include "core/storage/paths.h"

namespace tenon {

StagedOutput::Options StagingOptions(const std::string& job_id, const v1::OutputSpec& spec,
                                     const v1::Plan& plan) {
  StagedOutput::Options options = {
      .job_id = job_id,
      .overwrite = spec.overwrite(),
      .durability = spec.no_sync() ? Durability::kUnsynced : Durability::kSynced,
      .part_extension = ".csv"};
  for (const v1::Table& table : plan.tables()) {
    for (const v1::InputFile& file : table.files()) options.inputs.push_back(file.path());
    options.inputs.insert(options.inputs.end(), table.empty_files().begin(),
                          table.empty_files().end());
  }
  return options;
}

absl::Status CommitParts(Storage& storage, const v1::TextOutput& format,
                         std::vector<StagedPart> parts, StagedOutput& output, v1::Report& report) {
  if (parts.empty()) {
    parts.push_back({JoinPath(output.staging_folder(), "no-rows"), 0, format.header().size()});
    if (!output.is_prepared()) {
      TENON_RETURN_IF_ERROR(RemoveAll(parts[0].path));
      // The commit syncs it.
      TENON_ASSIGN_OR_RETURN(const auto file, storage.Create(parts[0].path, Durability::kUnsynced));
      TENON_RETURN_IF_ERROR(file->Append(format.header()));
      TENON_RETURN_IF_ERROR(file->Close());
    }
  }
  report.set_output_bytes(0);
  for (const StagedPart& part : parts) report.set_output_bytes(report.output_bytes() + part.bytes);
  return output.Commit(parts);
}

}  // namespace tenon
