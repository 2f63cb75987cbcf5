// The specialization constants, which passes/variant.rs sets.

layout(constant_id = 0) const int FILTER = 1;
layout(constant_id = 1) const int DISPLAY = 0;
layout(constant_id = 2) const int VIEW_FLAGS = 0;
layout(constant_id = 3) const int MATERIAL_FLAGS = 0;

const int DISPLAY_LIT = 0, DISPLAY_SHADOW = 1, DISPLAY_CASCADES = 2, DISPLAY_TILES = 3, DISPLAY_TEXELS = 4;

const bool SHADOWED = (VIEW_FLAGS & 1) != 0;
const bool TINTED = (VIEW_FLAGS & 2) != 0;
const bool SECONDARY = (VIEW_FLAGS & 4) != 0;
const bool FOGGY = (VIEW_FLAGS & 8) != 0;
const bool CONTACT = (VIEW_FLAGS & 16) != 0;
const bool TONE_MAP = (VIEW_FLAGS & 32) != 0;
const bool ENCODE_SRGB = (VIEW_FLAGS & 64) != 0;

// Bits 0 to 4 say which of the material's textures there are.
const bool DETAILED = (MATERIAL_FLAGS & 32) != 0; // vertices have texture coordinates and colours
const bool MASKED = (MATERIAL_FLAGS & 64) != 0;
const bool BLENDED = (MATERIAL_FLAGS & 128) != 0;
const bool SWAYS = (MATERIAL_FLAGS & 256) != 0;
const bool POINTS = (MATERIAL_FLAGS & 512) != 0;
const bool UNLIT = (MATERIAL_FLAGS & 1024) != 0;
const bool MIRROR = (MATERIAL_FLAGS & 2048) != 0;
const bool SPRITE = (MATERIAL_FLAGS & 4096) != 0;
const bool FILTERS_BEHIND = (MATERIAL_FLAGS & 8192) != 0; // the first of a transmissive surface's two draws
const bool SECOND_TINT_LAYER = (MATERIAL_FLAGS & 16384) != 0;
