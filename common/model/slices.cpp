#include "model/slices.hpp"

#include <algorithm>
#include <numeric>

#include "model/arithmetic.hpp"

namespace kp {

int Slices::level_for(double seconds) {
  int level = 0;
  while (level < highest_level && seconds >= most * seconds_at_level(level)) ++level;
  return level;
}

const Slices::Series* Slices::find(Sliced quantity) const {
  const auto found = std::find_if(series_.begin(), series_.end(),
                                  [&](const Series& known) { return known.quantity == quantity; });
  return found == series_.end() ? nullptr : &*found;
}

Slices::Series& Slices::covering(Sliced quantity, std::size_t first, std::size_t last) {
  auto series = std::find_if(series_.begin(), series_.end(),
                             [&](const Series& known) { return known.quantity >= quantity; });
  if (series == series_.end() || series->quantity != quantity)
    series = series_.insert(series, {quantity, static_cast<std::uint32_t>(first), {}});
  if (first < series->first) {
    series->amounts.insert(series->amounts.begin(), series->first - first, 0);
    series->first = static_cast<std::uint32_t>(first);
  }
  if (last - series->first >= series->amounts.size())
    series->amounts.resize(last - series->first + 1);
  return *series;
}

void Slices::add(Sliced quantity, double amount, Period period) {
  if (amount <= 0) return;
  if (period.to >= most * seconds_at_level(level_)) coarsen(level_for(period.to));
  const double width = seconds_at_level(level_);
  const double from = std::clamp(period.from / width, 0.0, most - 1e-9);
  const double to = std::clamp(period.to / width, from, double{most});
  const auto first = static_cast<std::size_t>(from);
  const auto last = static_cast<std::size_t>(std::max(from, std::ceil(to) - 1));
  Series& series = covering(quantity, first, last);
  for (std::size_t slice = first; slice <= last; ++slice) {
    const auto begin = static_cast<double>(slice);
    const double covered = std::min(to, begin + 1) - std::max(from, begin);
    series.amounts[slice - series.first] += first == last ? amount : amount * covered / (to - from);
  }
}

void Slices::add_at(Sliced quantity, double amount, double seconds) {
  const auto slice = static_cast<std::size_t>(seconds / seconds_at_level(level_));
  for (Series& series : series_) {
    if (series.quantity == quantity && slice == series.first + series.amounts.size() &&
        slice < most)
      return series.amounts.push_back(amount);
  }
  add(quantity, amount, {seconds, seconds});
}

Slices& Slices::operator+=(const Slices& other) {
  coarsen(other.level_);
  const auto shift = static_cast<unsigned>(level_ - other.level_);
  for (const Series& added : other.series_) {
    std::size_t slice = added.first;
    Series& sum =
        covering(added.quantity, slice >> shift, (slice + added.amounts.size() - 1) >> shift);
    for (const double amount : added.amounts) sum.amounts[(slice++ >> shift) - sum.first] += amount;
  }
  return *this;
}

void Slices::coarsen(int level) {
  if (level <= level_) return;
  Slices coarse(level, {});
  coarse += *this;
  *this = std::move(coarse);
}

double Slices::sum(Sliced quantity) const {
  const Series* series = find(quantity);
  return series == nullptr ? 0
                           : std::accumulate(series->amounts.begin(), series->amounts.end(), 0.0);
}

std::vector<double> Slices::amounts(Sliced quantity, std::size_t count) const {
  std::vector<double> all(std::max(count, most));
  if (const Series* series = find(quantity))
    std::copy(series->amounts.begin(), series->amounts.end(), all.begin() + series->first);
  all.resize(count);
  return all;
}

void Slices::scale_to(Sliced quantity, double sum) {
  if (sum <= 0) return erase(quantity);
  const double factor = ratio(sum, this->sum(quantity));
  for (Series& series : series_) {
    if (series.quantity != quantity) continue;
    for (double& amount : series.amounts) amount *= factor;
  }
}

void Slices::erase(Sliced quantity) {
  if (const Series* series = find(quantity))
    series_.erase(series_.begin() + (series - series_.data()));
}

void Slices::keep(Period period) {
  const double width = seconds_at_level(level_);
  for (Series& series : series_) {
    double begin = series.first * width;
    for (double& amount : series.amounts) {
      if (begin < period.from || begin >= period.to) amount = 0;
      begin += width;
    }
  }
}

}  // namespace kp
