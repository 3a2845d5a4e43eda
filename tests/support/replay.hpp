#pragma once

#include <string>

#include "support/mock_kokkos.hpp"

namespace kp::test {

/// The text of `tests/data/streams/<name>.tsv.gz`.
std::string recorded_stream(const std::string& name);

/// Sends the stream's events to the tool as fast as it can, apart from init and finalize.
void replay(const MockKokkos& kokkos, const std::string& stream);

}  // namespace kp::test
