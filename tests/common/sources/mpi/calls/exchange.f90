! Returns the number of ranks.
function exchange() result(total) bind(C)
  use iso_c_binding
  use mpi
  integer(c_int) :: total
  integer :: error
  call MPI_Allreduce(1, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
end function
