cmake_minimum_required(VERSION 3.21)
project(SlowestLaunch LANGUAGES CXX)

if(NOT TARGET KokkosTools::kp_core)
  find_package(KokkosTools REQUIRED)
endif()

kp_add_tool(slowest_launch slowest_launch.cpp)
