// The specialization constants, which renderer/shaders/variant.rs sets. Each of their flags is a constant bool.

layout(constant_id = 0) const int FILTER = 1;
layout(constant_id = 1) const uint DISPLAY = 0;
layout(constant_id = 2) const int VIEW_FLAGS = 0;
layout(constant_id = 3) const int MATERIAL_FLAGS = 0;
layout(constant_id = 4) const uint CURVE = 0;

#include <shared.glsl>
