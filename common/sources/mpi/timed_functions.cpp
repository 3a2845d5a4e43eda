#include "sources/mpi/timed_functions.hpp"

#include <string>

#include "base/text/strings.hpp"

namespace kp {
namespace {

// Each name lacks its `MPI_`, and has a blank on both sides.

/// These come in three forms, such as `Bcast`, `Ibcast` and `Bcast_init`.
constexpr std::string_view transfers =
    " Send Bsend Rsend Ssend Recv Mrecv Sendrecv Sendrecv_replace Psend Precv Probe Mprobe"
    " Barrier Bcast Gather Gatherv Scatter Scatterv Allgather Allgatherv Alltoall Alltoallv"
    " Alltoallw Reduce Allreduce Reduce_scatter Reduce_scatter_block Scan Exscan"
    " Neighbor_allgather Neighbor_allgatherv Neighbor_alltoall Neighbor_alltoallv"
    " Neighbor_alltoallw ";

constexpr std::string_view others =
    // The life cycle
    " Init Init_thread Finalize Abort Session_init Session_finalize"
    // Requests
    " Wait Waitall Waitany Waitsome Test Testall Testany Testsome Start Startall Cancel"
    " Request_get_status Request_get_status_all Request_get_status_any Request_get_status_some"
    " Pready Pready_list Pready_range Parrived"
    // Buffers
    " Pack Unpack Pack_external Unpack_external Reduce_local Type_commit Alloc_mem Free_mem"
    " Buffer_detach Buffer_flush Comm_detach_buffer Comm_flush_buffer"
    // Communicators
    " Comm_create Comm_create_group Comm_create_from_group Comm_dup Comm_dup_with_info Comm_idup"
    " Comm_idup_with_info Comm_split Comm_split_type Comm_free Comm_set_info Comm_accept"
    " Comm_connect Comm_disconnect Comm_join Comm_spawn Comm_spawn_multiple Intercomm_create"
    " Intercomm_create_from_groups Intercomm_merge Cart_create Cart_sub Graph_create"
    " Dist_graph_create Dist_graph_create_adjacent"
    // One-sided communication
    " Put Get Accumulate Get_accumulate Rput Rget Raccumulate Rget_accumulate Fetch_and_op"
    " Compare_and_swap Win_create Win_create_dynamic Win_allocate Win_allocate_shared Win_attach"
    " Win_detach Win_free Win_fence Win_start Win_complete Win_post Win_wait Win_test Win_lock"
    " Win_lock_all Win_unlock Win_unlock_all Win_flush Win_flush_all Win_flush_local"
    " Win_flush_local_all Win_sync"
    // Files
    " File_open File_close File_delete File_sync File_preallocate File_get_size File_set_size"
    " File_set_view File_set_info File_set_atomicity File_seek File_seek_shared"
    " File_get_position_shared"
    " File_read File_read_all File_read_at File_read_at_all File_read_shared File_read_ordered"
    " File_write File_write_all File_write_at File_write_at_all File_write_shared"
    " File_write_ordered File_iread File_iread_all File_iread_at File_iread_at_all"
    " File_iread_shared File_iwrite File_iwrite_all File_iwrite_at File_iwrite_at_all"
    " File_iwrite_shared File_read_all_begin File_read_all_end File_read_at_all_begin"
    " File_read_at_all_end File_read_ordered_begin File_read_ordered_end File_write_all_begin"
    " File_write_all_end File_write_at_all_begin File_write_at_all_end File_write_ordered_begin"
    " File_write_ordered_end ";

bool is_listed(std::string_view list, std::string_view name) {
  return contains(list, ' ' + std::string(name) + ' ');
}

std::string_view without_suffix(std::string_view name, std::string_view suffix) {
  return ends_with(name, suffix) ? name.substr(0, name.size() - suffix.size()) : name;
}

bool is_nonblocking_transfer(std::string_view name) {
  if (name.size() < 2 || name[0] != 'I' || name[1] < 'a' || name[1] > 'z') return false;
  std::string blocking(name.substr(1));
  blocking[0] = static_cast<char>(blocking[0] - 'a' + 'A');
  return is_listed(transfers, blocking);
}

}  // namespace

bool is_timed_mpi_function(std::string_view name) {
  constexpr std::string_view prefix = "MPI_";
  constexpr std::string_view large_count = "_c";
  if (!starts_with(name, prefix)) return false;
  name = without_suffix(name.substr(prefix.size()), large_count);
  return is_listed(others, name) || is_listed(transfers, without_suffix(name, "_init")) ||
         is_nonblocking_transfer(name);
}

}  // namespace kp
