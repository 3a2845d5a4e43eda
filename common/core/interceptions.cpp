#include "core/interceptions.hpp"

#include "base/failure.hpp"
#include "base/no_cancellation.hpp"
#include "base/rank.hpp"
#include "base/settings.hpp"
#include "core/mpi_calls.hpp"
#include "core/tool_chain.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

struct InterceptionRow {
  Setting on_switch;
  const char* repair_id;
  const char* failure;
  const char* consequence;
};

/// By the value of `Intercepted`.
constexpr std::array<InterceptionRow, 2> interception_rows{
    {{setting::mpi_calls, "no-mpi-times", "MPI calls cannot be timed",
      ", so they count as host code"},
     {setting::thread_times, "no-thread-times", "OpenMP's threads cannot be timed",
      ", so their balance is not judged"}}};

}  // namespace

CallInterceptor::~CallInterceptor() = default;
MpiListener::~MpiListener() = default;

const RepairNote* note_failed_measurement(const char* id, const std::string& before,
                                          const std::string& after) {
  const auto* note = new RepairNote{id, 1, before + " (" + current_cause() + ')' + after};
  if (launcher_rank() == 0) warn(note->message);  // The report tells of the other ranks.
  return note;
}

void Interceptions::start(ToolChain& chain) {
  for (const LoadedTool& loaded : chain.tools()) {
    if (auto* found = dynamic_cast<CallInterceptor*>(loaded.tool)) interceptor_ = found;
  }
  if (interceptor_ == nullptr) return;
  for (std::size_t index = 0; index < states_.size(); ++index)
    states_[index].is_on = read_switch(interception_rows[index].on_switch).value_or(true);
  next_ns_ = 0;
  update_if_due(0);
}

void Interceptions::update_if_due(std::uint64_t now_ns) {
  constexpr std::uint64_t ns_between_updates = 2'000'000;
  std::uint64_t due = next_ns_.load(std::memory_order_relaxed);
  if (now_ns < due || !next_ns_.compare_exchange_strong(due, UINT64_MAX)) return;
  const NoCancellation no_cancellation;
  for (std::size_t index = 0; index < states_.size(); ++index) {
    const auto calls = static_cast<Intercepted>(index);
    try {
      if (works(calls)) interceptor_->intercept(calls);
    } catch (...) {
      const InterceptionRow& row = interception_rows[index];
      states_[index].failure = note_failed_measurement(row.repair_id, row.failure, row.consequence);
    }
  }
  next_ns_ = now_ns + ns_between_updates;
}

void Interceptions::add_failures_to(std::vector<RepairNote>& notes) const {
  for (const State& state : states_) {
    if (const RepairNote* failure = state.failure) notes.push_back(*failure);
  }
}

}  // namespace kp
