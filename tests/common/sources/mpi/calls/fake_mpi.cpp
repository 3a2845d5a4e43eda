#include "fake_mpi.hpp"

int PMPI_Init() { return 0; }

int PMPI_Barrier(void (*inside)()) {
  if (inside != nullptr) inside();
  return 1;
}
extern "C" [[gnu::weak, gnu::alias("PMPI_Barrier")]] int MPI_Barrier(void (*inside)());

int MPI_Rget_accumulate(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k,
                        int l, long m) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k +
         12 * l + 13 * static_cast<int>(m >> 32);
}
