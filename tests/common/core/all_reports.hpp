#pragma once

#include <gmock/gmock.h>

#include "support/mock_kokkos.hpp"
#include "support/reports.hpp"
#include "support/text.hpp"

namespace kp::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

/// A run under all tools at once, which must leave the exit status alone.
struct AllReports : MockRun {
  explicit AllReports(const Application& application)
      : MockRun(tools({"kernel_logger", "memory_events", "kernel_timer", "space_time_stack"}),
                application, {}, MockOptions::no_threshold()),
        timer(timer_rows(out)),
        tree(top_down_rows(out)),
        warnings(lines_of(err)) {
    EXPECT_EQ(status, 0);
    EXPECT_THAT(lines_with(out, "nan"), IsEmpty());
  }

  Rows timer;
  Rows tree;
  Lines warnings;
};

}  // namespace kp::test
