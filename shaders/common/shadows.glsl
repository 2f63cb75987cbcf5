// The public lookup, as the renderer's own shaders bind it.

#define HELIODON_BINDING 1
#define HELIODON_LAMP_BINDING 4
#define HELIODON_FILTER FILTER
#define HELIODON_TINTED TINTED
#define HELIODON_TEMPORAL TEMPORAL
#define HELIODON_ANYWHERE SECONDARY
#include "../include/heliodon_shadows.glsl"
