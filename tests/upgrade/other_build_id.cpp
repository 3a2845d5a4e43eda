#include "core/setup/build_id.hpp"

const char* const kp_build_id = "another build";
