// Finds what the tools wrote. Every exception's message names the file and the cause.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kp {

/// Which file to read if a process left both a profile and a timer file.
enum class Prefer { profile, timer_file };

/// Whether a file's name and first bytes are those of a profile or of a timer file.
bool is_input_file(const std::filesystem::path& path);

/// The input files in the folder but not in its subfolders, sorted. There may be none.
std::vector<std::filesystem::path> input_files_in(const std::filesystem::path& folder);

/// One file for each process, and profiles first. Throws if a folder holds no input file.
std::vector<std::filesystem::path> find_input_files(const std::vector<std::string>& paths,
                                                    Prefer prefer);

}  // namespace kp
