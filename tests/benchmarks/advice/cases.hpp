// The cases of the benchmark of advice. Each is a program in three variants.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace kp::test {

/// With the mistake, with the advice followed, and one that resembles the first but is fine.
enum class Variant : std::uint8_t { mistake, mended, look_alike };
constexpr std::array<std::string_view, 3> variant_names{"mistake", "mended", "look-alike"};

/// On which back ends the mistake is one.
enum class Where : std::uint8_t { anywhere, host, threads, gpu, mpi };

struct AdviceCase {
  std::string_view name;  ///< The finding's id and, if it has several cases, a slash and a word.
  Where where;

  constexpr std::string_view id() const { return name.substr(0, name.find('/')); }
};

constexpr std::array<AdviceCase, 22> advice_cases{{
    {"repeated-allocation/large", Where::anywhere},
    {"repeated-allocation/small", Where::anywhere},
    {"needless-initialization", Where::host},
    {"useless-copy", Where::anywhere},
    {"small-copies", Where::anywhere},
    {"idle-fence", Where::anywhere},
    {"tiny-kernels", Where::anywhere},
    {"blocking-reduction", Where::gpu},
    {"low-parallelism", Where::gpu},
    {"poor-tile/for", Where::gpu},
    {"poor-tile/reduce", Where::gpu},
    {"far-from-limit", Where::gpu},
    {"pageable-copy", Where::gpu},
    {"gpu-idle/fences", Where::gpu},
    {"gpu-idle/host", Where::gpu},
    {"host-code", Where::threads},
    {"oversubscribed", Where::threads},
    {"thread-imbalance", Where::threads},
    {"rank-imbalance", Where::mpi},
    {"slowdown", Where::anywhere},
    {"leak", Where::anywhere},
    {"unlabelled-kernels", Where::anywhere},
}};

}  // namespace kp::test
