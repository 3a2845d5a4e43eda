#include <type_traits>

#include "autotuner/requests.hpp"
#include "autotuner/tile_limits.hpp"
#include "base/text/format.hpp"
#include "kp/output.hpp"

namespace kp::tuning {
namespace {

class TileQuestion : public Question {
 public:
  TileQuestion(detail::TileRequest& request, const TileLimits& limits, const Machine& machine)
      : request_(request), limits_(limits), machine_(machine) {}

  void identify(std::string& bytes) const override {
    static_assert(std::has_unique_object_representations_v<TileLimits>);
    bytes += request_.reduced_bytes == 0 ? 'f' : 'r';
    bytes += request_.first_index_is_fastest == 0 ? '>' : '<';
    bytes.append(reinterpret_cast<const char*>(&limits_), sizeof limits_);
    for (const char* text : {request_.label, request_.back_end, request_.device}) {
      bytes.append(text).push_back('\0');
    }
  }

  std::string kernel() const override { return printable(request_.label); }

  Specification specify() const override {
    Specification specification;
    specification.key = {
        kernel(),
        (request_.reduced_bytes == 0 ? "for " : "reduce ") + shape(limits_.extents),
        formatted("tiles up to {} and {} points, in at most {} pieces; default {}; {} fastest",
                  shape(limits_.largest_sizes), limits_.most_points, limits_.most_tiles,
                  shape(limits_.default_tile),
                  request_.first_index_is_fastest == 0 ? "right" : "left"),
        request_.back_end,
        request_.concurrency,
        machine_.hardware(request_.back_end, request_.device)};
    specification.subject = Subject::explicit_tiles;
    specification.space = limits_.space();
    for (std::size_t axis = 0; axis < limits_.rank; ++axis) {
      const std::vector<std::int64_t> sizes = limits_.sizes(axis);
      specification.values.emplace_back(sizes.begin(), sizes.end());
    }
    return specification;
  }

  void answer(const Values& values) override {
    for (std::size_t axis = 0; axis < values.size(); ++axis) {
      request_.tile[axis] = std::get<std::int64_t>(values[axis]);
    }
  }

 private:
  std::string shape(const TileLimits::Indices& sizes) const {
    return joined(std::vector(sizes.begin(), sizes.begin() + limits_.rank), "x");
  }

  detail::TileRequest& request_;
  const TileLimits& limits_;
  const Machine& machine_;
};

}  // namespace

void serve_tile_request(detail::TileRequest& request, Tuner& tuner, const Machine& machine) {
  // The request lives until its launch ends, so no other open trial has that address.
  const Owner owner{Owner::Type::explicit_tiles, reinterpret_cast<std::uintptr_t>(&request)};
  using State = detail::TileRequest::State;
  if (request.state == State::trial) return tuner.end_timed(owner);
  if (*request.label == '\0') return warn("a kernel with an empty label is not tuned");
  const std::optional<TileLimits> limits = TileLimits::of(request);
  if (!limits) return;
  TileQuestion question(request, *limits, machine);
  const Tuner::Reply reply = tuner.ask(question, owner, limits->is_gpu != 0);
  if (reply == Tuner::Reply::trial) request.state = State::trial;
  if (reply == Tuner::Reply::settled) request.state = State::settled;
}

}  // namespace kp::tuning
