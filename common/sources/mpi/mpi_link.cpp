// An MPI profiler has already shut down when `MPI_Finalize` calls us, so this uses `PMPI_` names.
#include <dlfcn.h>
#include <mpi.h>

#include <climits>
#include <list>
#include <stdexcept>
#include <string_view>
#include <thread>

#include "core/merging/rank_link.hpp"

namespace kp {
namespace {

#ifdef MPI_ABI_VERSION
constexpr bool is_built_for_standard_abi = true;
#else
constexpr bool is_built_for_standard_abi = false;
#endif

bool runs_standard_abi() {
  if (void* function = dlsym(RTLD_DEFAULT, "PMPI_Abi_get_version")) {
    int major = -1;
    int minor = -1;
    reinterpret_cast<int (*)(int*, int*)>(function)(&major, &minor);
    return major >= 0;
  }
  // MPICH 4.3 has the library, but not yet the function.
  Dl_info library{};
  return dladdr(dlsym(RTLD_DEFAULT, "PMPI_Get_library_version"), &library) != 0 &&
         std::string_view(library.dli_fname).find("libmpi_abi.") != std::string_view::npos;
}

/// An MPI can come as two libraries: with its own ABI, and with the standard one of MPI 5. Both
/// give the same version, but the handles of one crash the other.
void check_abi() {
  if (runs_standard_abi() == is_built_for_standard_abi) return;
  throw std::runtime_error(
      is_built_for_standard_abi
          ? "kp was built for MPI's standard ABI (libmpi_abi), and the program does not use it"
          : "the program uses MPI's standard ABI (libmpi_abi), and kp was not built for it");
}

/// Calls `test(int* done)`, an MPI function, until it is done.
template <class Test>
bool poll_until(Deadline deadline, Test test) {
  constexpr int tries_before_resting = 100;
  for (int tries = 1;; ++tries) {
    int done = 0;
    if (test(&done) != MPI_SUCCESS) return false;
    if (done != 0) return true;
    if (std::chrono::steady_clock::now() >= deadline) return false;
    if (tries < tries_before_resting) continue;
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    tries = 0;
  }
}

bool completes(MPI_Request& request, Deadline deadline) {
  return poll_until(deadline,
                    [&](int* done) { return PMPI_Test(&request, done, MPI_STATUS_IGNORE); });
}

class MpiLink final : public RankLink {
 public:
  explicit MpiLink(void (*at_finalize)() noexcept) : at_finalize_(at_finalize) {
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    PMPI_Comm_size(MPI_COMM_WORLD, &ranks_);
    // `MPI_Finalize` first deletes the attributes of `MPI_COMM_SELF`, while all of MPI still works.
    int key = MPI_KEYVAL_INVALID;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, call_back, &key, nullptr);
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, this);
    PMPI_Comm_free_keyval(&key);
  }

  int rank() const override { return rank_; }
  int ranks() const override { return ranks_; }

  // The communicator is never freed, since that may block. It inherits the error handler.
  bool connect(Deadline deadline) override {
    MPI_Errhandler applications = MPI_ERRHANDLER_NULL;
    PMPI_Comm_get_errhandler(MPI_COMM_WORLD, &applications);
    PMPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    const bool connected = PMPI_Comm_idup(MPI_COMM_WORLD, &own_, &connecting_) == MPI_SUCCESS &&
                           completes(connecting_, deadline);
    PMPI_Comm_set_errhandler(MPI_COMM_WORLD, applications);
    PMPI_Errhandler_free(&applications);
    return connected;
  }

  bool send(int to, std::string message, Deadline deadline) override {
    if (message.size() > INT_MAX) return false;
    auto& [bytes, request] = transfers_.emplace_back(std::move(message), MPI_REQUEST_NULL);
    const bool sent = PMPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, to, tag,
                                 own_, &request) == MPI_SUCCESS &&
                      completes(request, deadline);
    if (sent) transfers_.pop_back();
    return sent;
  }

  std::optional<std::string> receive(int from, Deadline deadline) override {
    MPI_Status status{};
    int size = 0;
    if (!poll_until(deadline,
                    [&](int* has) { return PMPI_Iprobe(from, tag, own_, has, &status); }) ||
        PMPI_Get_count(&status, MPI_BYTE, &size) != MPI_SUCCESS) {
      return std::nullopt;
    }
    auto& [bytes, request] = transfers_.emplace_back(
        std::string(static_cast<std::size_t>(size), '\0'), MPI_REQUEST_NULL);
    if (PMPI_Irecv(bytes.data(), size, MPI_BYTE, from, tag, own_, &request) != MPI_SUCCESS ||
        !completes(request, deadline)) {
      return std::nullopt;
    }
    std::string message = std::move(bytes);
    transfers_.pop_back();
    return message;
  }

 private:
  static constexpr int tag = 0;

  static int call_back(MPI_Comm /*self*/, int /*key*/, void* link, void* /*state*/) {
    static_cast<MpiLink*>(link)->at_finalize_();
    return MPI_SUCCESS;
  }

  void (*at_finalize_)() noexcept;
  int rank_ = 0;
  int ranks_ = 1;
  MPI_Comm own_ = MPI_COMM_NULL;
  MPI_Request connecting_ = MPI_REQUEST_NULL;
  /// Transfers that timed out stay here, since MPI may yet read or write their bytes.
  std::list<std::pair<std::string, MPI_Request>> transfers_;
};

}  // namespace
}  // namespace kp

extern "C" [[gnu::visibility("default")]] kp::LinkRanks kp_link_ranks;

kp::RankLink* kp_link_ranks(void (*at_finalize)() noexcept) {
  kp::check_abi();
  int is_main = 0;
  int level = MPI_THREAD_SINGLE;
  PMPI_Is_thread_main(&is_main);
  PMPI_Query_thread(&level);
  return is_main != 0 || level == MPI_THREAD_MULTIPLE ? new kp::MpiLink(at_finalize) : nullptr;
}
