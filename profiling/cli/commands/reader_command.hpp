#pragma once

namespace kp {

enum class ReaderOutput { table, json };

/// The whole of kp_reader or of kp_json_writer. Returns the exit status.
int run_reader(ReaderOutput output, int argc, char** argv) noexcept;

}  // namespace kp
