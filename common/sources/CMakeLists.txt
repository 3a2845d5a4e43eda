# A .cpp file in this folder needs no line here: profiling/CMakeLists.txt adds it to the profile.
add_subdirectory(cuda)
add_subdirectory(energy)
add_subdirectory(interception)
add_subdirectory(mpi)
add_subdirectory(openmp)
