// Where the tools' files go, and under which names.
//
// Most names start with `<host>-<pid>`, which is not unique: ranks in containers may all have the
// same pid, and so may an earlier run. A process that finds such a name taken adds a multiple of
// ten million to its pid, and keeps that number for its other files. Any other name is the user's
// choice or upstream's, and replaces the file that is there.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/system/file_io.hpp"
#include "kp/api.hpp"

namespace kp {

constexpr std::string_view profile_extension = ".kp.json";

/// Absolute, as of the first call. Empty if files go to the working directory of their moment.
const std::filesystem::path& output_folder();

/// For a file that is written bit by bit. Errors show in the result.
KP_API std::unique_ptr<OutputFile> create_output_file(std::string_view name);

using TextSink = std::function<void(std::string_view)>;
/// Gives a file's text to the sink piece by piece, so that it need not all be in memory.
using FileContents = std::function<void(const TextSink&)>;

/// As `write_file`. `earlier` is empty, or the result of an earlier call with that name.
KP_API std::optional<std::string> write_whole_file(std::string_view name,
                                                   const FileContents& contents,
                                                   const std::filesystem::path& earlier);

/// What `write_file` has written so far will no longer be replaced.
void keep_written_files();

}  // namespace kp
