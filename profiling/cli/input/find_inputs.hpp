// Finds what the tools wrote. Every exception's message names the file and the cause.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kp {

/// Which file counts, of a process that left both.
enum class Prefer { profile, timer_file };

/// Whether its name and first bytes are a profile's or a timer file's, among a folder's others.
bool is_input_file(const std::filesystem::path& path);

/// Those in the folder itself, sorted. There may be none.
std::vector<std::filesystem::path> input_files_in(const std::filesystem::path& folder);

/// One file for each process, and profiles first. A path is a file, or a folder that must hold
/// some.
std::vector<std::filesystem::path> find_input_files(const std::vector<std::string>& paths,
                                                    Prefer prefer);

}  // namespace kp
