#include "model/metrics.hpp"

#include <algorithm>
#include <stdexcept>

#include "model/arithmetic.hpp"

namespace kp {
namespace {

Amount combined(MetricKey key, const Amount& a, const Amount& b) {
  const auto* const whole_a = std::get_if<std::uint64_t>(&a);
  const auto* const whole_b = std::get_if<std::uint64_t>(&b);
  if (whole_a != nullptr && whole_b != nullptr) {
    if (key.merge == Merge::max) return std::max(*whole_a, *whole_b);
    const std::uint64_t sum = byte_sum(*whole_a, *whole_b);
    if (sum < highest_byte_sum || key.number < metric::built_in_rows) return sum;
  }
  if (key.merge == Merge::max) return std::max(to_double(a), to_double(b));
  return to_double(a) + to_double(b);
}

template <class Entries>
auto find_entry(Entries& entries, MetricKey key) {
  return std::find_if(entries.begin(), entries.end(),
                      [&](const auto& entry) { return entry.key.number == key.number; });
}

}  // namespace

MetricKey MetricTable::add(const Metric& metric) {
  for (MetricRow& row : rows_) {
    if (row.id != metric.id) continue;
    if (row.unit != metric.unit || row.merge != metric.merge) {
      throw std::runtime_error("the profiles disagree on the unit of the metric \"" + row.id +
                               "\", or on how it merges");
    }
    row.title = std::min(row.title, metric.title);  // So the order of the ranks does not matter.
    return row.key;
  }
  const MetricKey key{static_cast<std::uint32_t>(rows_.size()), metric.merge};
  const auto place = std::find_if(rows_.begin() + metric::built_in_rows, rows_.end(),
                                  [&](const MetricRow& row) { return row.id > metric.id; });
  rows_.insert(place, {metric, key});
  return key;
}

std::vector<MetricKey> MetricTable::add(const MetricTable& other) {
  std::vector<MetricKey> keys(other.rows_.size());
  for (const MetricRow& row : other.rows_) keys[row.key.number] = add(row);
  return keys;
}

const MetricRow* MetricTable::find(const std::string& id) const {
  const auto found =
      std::find_if(rows_.begin(), rows_.end(), [&](const MetricRow& row) { return row.id == id; });
  return found == rows_.end() ? nullptr : &*found;
}

double to_double(const Amount& amount) {
  return std::visit([](auto number) { return static_cast<double>(number); }, amount);
}

Amount rounded(const Amount& amount) {
  return std::holds_alternative<double>(amount) ? to_nanoseconds(to_double(amount)) : amount;
}

Amount MetricValues::operator[](MetricKey key) const {
  const auto entry = find_entry(entries_, key);
  return entry == entries_.end() ? Amount{} : entry->amount;
}

void MetricValues::add(MetricKey key, const Amount& amount) {
  if (const auto entry = find_entry(entries_, key); entry != entries_.end()) {
    entry->amount = combined(key, entry->amount, amount);
  } else if (to_double(amount) > 0) {
    entries_.push_back({key, amount});
  }
}

MetricValues& MetricValues::operator+=(const MetricValues& other) {
  for (const auto& [key, amount] : other.entries_) add(key, amount);
  return *this;
}

void MetricValues::add(const MetricValues& other, const std::vector<MetricKey>& keys) {
  for (const auto& [key, amount] : other.entries_) add(keys.at(key.number), amount);
}

void MetricValues::erase(MetricKey key) {
  if (const auto entry = find_entry(entries_, key); entry != entries_.end()) entries_.erase(entry);
}

void MetricValues::round() {
  for (Entry& entry : entries_) entry.amount = rounded(entry.amount);
}

}  // namespace kp
