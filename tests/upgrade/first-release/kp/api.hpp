#pragma once

/// Marks a name that a kp library exports. All others are hidden.
#define KP_API __attribute__((visibility("default")))
